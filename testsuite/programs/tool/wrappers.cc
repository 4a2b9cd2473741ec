// A deadlock through lock classes in the style of leveldb's, defined outside any header.
#include <pthread.h>
#include <thread>

namespace port {

struct Mutex {
    __attribute__((noipa)) void Lock() {
        if (pthread_mutex_lock(&raw))
            __builtin_trap();
    }
    pthread_mutex_t raw = PTHREAD_MUTEX_INITIALIZER;
};

} // namespace port

int main() {
    static port::Mutex mutex;
    mutex.Lock();
    std::thread other([] {
        mutex.Lock(); // the waiter
        __builtin_trap();
    });
    other.join();
}
