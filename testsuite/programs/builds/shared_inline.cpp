// Compiled once for each UNIT. All units define the same inline and template functions.
#include "program.h"

#include <fcntl.h>
#include <mutex>

inline std::mutex inline_lock;

__attribute__((noinline)) inline int inline_open() {
    std::lock_guard<std::mutex> guard(inline_lock);
    return open("/dev/null", O_RDONLY);
}

template <int count> __attribute__((noinline)) void open_some() {
    for (int i = 0; i < count; i++)
        CHECK(inline_open() >= 0);
}

#ifdef UNIT
void UNIT() {
    open_some<2>();
    NO_TAIL_CALL();
}
#else
void first(), second(), third();

int main() {
    first();
    second();
    third();
    open_some<2>();
}
#endif
