// Exceptions cross libc's frames, destructors that close and unlock, and handlers that throw again.
#include "program.h"

#include <exception>
#include <mutex>

static std::mutex guard_lock;

extern "C" {
KEEP void raise_error() {
    throw 1;
}

KEEP void after() {
    NO_TAIL_CALL();
}

KEEP int compare(const void *, const void *) {
    raise_error();
    return 0;
}

KEEP void through_library() {
    int numbers[2] = {2, 1};
    try {
        qsort(numbers, 2, sizeof(int), compare);
    } catch (int) {
        after();
    }
}

KEEP void hold() {
    struct owner {
        int fd;
        ~owner() {
            close(fd);
        }
    } descriptor{dup(STDIN_FILENO)};
    std::lock_guard<std::mutex> guard(guard_lock);
    raise_error();
}

KEEP void rethrown() {
    try {
        try {
            hold();
        } catch (...) {
            std::rethrow_exception(std::current_exception());
        }
    } catch (int) {
        after();
    }
}

KEEP void once() {
    static std::once_flag flag;
    try {
        std::call_once(flag, raise_error);
    } catch (int) {
        after();
    }
}
}

int main() {
    for (int i = 0; i < 100; i++) {
        through_library();
        rethrown();
    }
    once();
    once();
    after();
}
