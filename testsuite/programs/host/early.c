/* As a library, its constructor starts threads that run the program's code, and then loads a
   module. As the program, it has many functions for them to be in while its probes are written. */
#include "program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

unsigned churn(unsigned value);
void stop_threads(void);

#ifdef LIBRARY
enum { THREADS = 3 };
static pthread_t threads[THREADS];
static atomic_int started, must_stop;

KEEP static void *keep_churning(void *unused) {
    started++;
    for (unsigned value = 1; !must_stop;)
        value = churn(value);
    return unused;
}

__attribute__((constructor)) static void start_threads(void) {
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, keep_churning, NULL) == 0);
    while (started < THREADS)
        usleep(100);
    CHECK(dlopen("./module.so", RTLD_NOW));
}

void stop_threads(void) {
    must_stop = 1;
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}
#else
#define FOUR(each, n) each(n##0) each(n##1) each(n##2) each(n##3)
#define SIXTEEN(each, n) FOUR(each, n##0) FOUR(each, n##1) FOUR(each, n##2) FOUR(each, n##3)
#define ALL(each) SIXTEEN(each, 1) SIXTEEN(each, 2) SIXTEEN(each, 3) SIXTEEN(each, 4)
#define DEFINE(n)                                                                                  \
    KEEP unsigned step##n(unsigned value) {                                                        \
        return value * 31 + (n);                                                                   \
    }
#define CALL(n) value = step##n(value);
ALL(DEFINE)

KEEP unsigned churn(unsigned value) {
    ALL(CALL)
    return value + 1;
}

int main(void) {
    stop_threads();
    printf("%u\n", churn(1));
}
#endif
