// A C++20 coroutine is resumed on two threads, and ends by throwing.
#include "program.h"

#include <coroutine>
#include <fcntl.h>
#include <thread>

struct generator {
    struct promise_type {
        int value = -1;
        generator get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        std::suspend_always final_suspend() noexcept {
            return {};
        }
        std::suspend_always yield_value(int next) {
            value = next;
            return {};
        }
        void return_void() {}
        void unhandled_exception() {
            value = -1;
        }
    };
    std::coroutine_handle<promise_type> handle;
};

extern "C" KEEP int produce() {
    return open("/dev/null", O_RDONLY);
}

extern "C" KEEP void consume(int fd, bool should_keep) {
    CHECK(should_keep || close(fd) == 0);
}

generator descriptors(int count) {
    for (int i = 0; i < count; i++)
        co_yield produce();
    throw 1;
}

int main() {
    auto handle = descriptors(10).handle;
    for (int i = 0; i < 10; i++) {
        if (i % 2)
            std::thread([&] { handle.resume(); }).join();
        else
            handle.resume();
        consume(handle.promise().value, i == 9);
    }
    handle.resume();
    CHECK(handle.done() && handle.promise().value == -1);
    handle.destroy();
}
