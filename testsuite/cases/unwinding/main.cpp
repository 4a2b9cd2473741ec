// Exceptions, a rethrow and pthread_exit leave frames without returning. Destructors run on
// the way, and later calls must be on the right path.
#include "program.h"

#include <cstdio>
#include <pthread.h>
#include <stdexcept>

static int tidied, caught, resumed;

extern "C" KEEP void tidy() {
    tidied++;
}
extern "C" KEEP void carry_on() {
    resumed++;
}
struct Scope {
    __attribute__((always_inline)) ~Scope() {
        tidy();
    }
};

extern "C" KEEP int fail(int n) {
    if (n < 0)
        pthread_exit(nullptr);
    if (n % 2)
        throw std::runtime_error("odd");
    return n;
}

extern "C" KEEP int no_cleanup(int n) {
    return fail(n) + 1;
}

extern "C" KEEP int with_cleanup(int n) {
    Scope scope;
    try {
        return no_cleanup(n) + 1;
    } catch (const std::runtime_error &) {
        caught++;
        throw;
    }
}

extern "C" KEEP void *quitter(void *arg) {
    with_cleanup(-1);
    return arg;
}

KEEP int main() {
    for (int i = 0; i < 10; i++) {
        try {
            with_cleanup(i);
        } catch (const std::exception &) {
            carry_on();
        }
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, quitter, nullptr) == 0);
    CHECK(pthread_join(thread, nullptr) == 0);
    std::printf("tidied %d caught %d resumed %d\n", tidied, caught, resumed);
}
