// Templates, members and lambdas, inlined into each other. It is only read, never run.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#define INLINE inline __attribute__((always_inline))

namespace shop {
namespace {
struct Till {
    INLINE int ring(int n) {
        return std::printf("%d", n) + total++;
    }
    int total = 0;
};
} // namespace

__attribute__((noinline)) int sell(const std::vector<std::string> &names) {
    std::map<std::string, int> counts;
    Till till;
    auto count = [&](const std::string &name) { counts[name] += till.ring(int(name.size())); };
    for (const std::string &name : names)
        count(name);
    return int(counts.size());
}
} // namespace shop

int main(int argc, char **argv) {
    return shop::sell(std::vector<std::string>(argv, argv + argc));
}
