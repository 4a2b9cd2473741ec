#include <profplug.h>

#include <stdexcept>
#include <string>

namespace store {
struct Table {
    __attribute__((noinline)) static void put(int key) {
        PROFPLUG_REGION(("a name too long to be stored inline " + std::to_string(key)).c_str());
        throw std::runtime_error("full");
    }
};
} // namespace store

int main(int argc, char **) {
    try {
        store::Table::put(argc);
    } catch (const std::exception &) {
        profplug_event("caught");
    }
}
