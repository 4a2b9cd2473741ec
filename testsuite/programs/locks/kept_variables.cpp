// Local mutexes that GCC turns into fields of a lambda's closure and of a coroutine's frame.
#include <coroutine>
#include <mutex>

struct Task {
    struct promise_type {
        Task get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
};

Task session() {
    std::mutex suspended;
    co_await std::suspend_never{};
    std::lock_guard hold(suspended);
}

int main() {
    std::mutex captured;
    auto task = [&]() __attribute__((noipa)) {
        std::lock_guard hold(captured);
    };
    task();
    session();
}
