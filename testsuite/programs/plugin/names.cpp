#include "program.h"

#include <fcntl.h>
#include <mutex>

namespace store {
class cache {
  public:
    KEEP cache() = default;
    KEEP void fill() {
        std::lock_guard<std::mutex> guard(mutex_);
    }
    KEEP void operator()() {
        NO_TAIL_CALL();
    }

  private:
    long size_ = 0;
    std::mutex mutex_;
};

template <typename T> KEEP T twice(T value) {
    return value + value;
}

__attribute__((always_inline)) inline int inlined_open() {
    return open("/dev/null", O_RDONLY);
}

KEEP int load() {
    return inlined_open();
}

// Its constant argument makes GCC clone it.
__attribute__((noinline)) static int cloned(int factor, int unused) {
    (void)unused;
    return rand() % factor;
}
} // namespace store

int main() {
    store::cache *cache = new store::cache;
    cache->fill();
    (*cache)();
    CHECK(store::twice(1) + store::twice(1.0) == 4 && store::load() == 3 &&
          store::cloned(1, 2) == 0);
}
