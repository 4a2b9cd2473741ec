// Functions for :fn= to choose from. With an argument, threads call them until input ends.
#include "../program.h"

#include <atomic>
#include <thread>

namespace shop {
struct Till {
    KEEP int add(int amount) {
        return total += amount;
    }
    KEEP int add(double amount) {
        return total += static_cast<int>(amount);
    }
    int total = 0;
};
} // namespace shop

KEEP int parse_header(int x) {
    return x + 1;
}

KEEP int parse_body(int x) {
    return parse_header(x + 1);
}

static inline int always_inlined(int x) {
    return 2 * x;
}

KEEP void serve() {
    shop::Till till;
    till.add(parse_body(always_inlined(1)));
    CHECK(till.add(1.0 * parse_header(0)) == 5);
}

int main(int argc, char **) {
    for (int i = 0; i < 3; i++)
        serve();
    if (argc == 1)
        return 0;
    std::atomic<bool> must_stop{false};
    auto work = [&] {
        while (!must_stop)
            serve();
    };
    std::thread first(work), second(work);
    CHECK(puts("ready") > 0 && fflush(stdout) == 0 && getchar() == EOF);
    must_stop = true;
    first.join();
    second.join();
    return 0;
}
