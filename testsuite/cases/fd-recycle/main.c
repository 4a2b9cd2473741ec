/* Four threads open and close as fast as they can, so a number freed by one is at once
   taken by another. Each keeps exactly one descriptor, halfway through. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 5000 };
static pthread_barrier_t start;

KEEP void churn(void) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0 && close(fd) == 0);
}

KEEP void keep(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP void *worker(void *arg) {
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS; i++) {
        churn();
        if (i == ROUNDS / 2)
            keep();
    }
    return arg;
}

int main(void) {
    pthread_t threads[THREADS];
    CHECK(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    puts("done");
    return 0;
}
