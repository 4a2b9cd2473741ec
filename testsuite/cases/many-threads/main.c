/* Three thousand short threads, ten at a time: the counts of threads long gone are all kept. */
#include "program.h"

#include <pthread.h>
#include <stdint.h>

pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static long total;

KEEP long square(long n) {
    return n * n;
}

KEEP void *brief(void *arg) {
    long n = (intptr_t)arg, sum = square(n) + square(n + 1);
    CHECK(pthread_mutex_lock(&total_lock) == 0);
    total += sum;
    CHECK(pthread_mutex_unlock(&total_lock) == 0);
    return NULL;
}

int main(void) {
    for (intptr_t batch = 0; batch < 300; batch++) {
        pthread_t threads[10];
        for (int i = 0; i < 10; i++)
            CHECK(pthread_create(&threads[i], NULL, brief, (void *)(batch + i)) == 0);
        for (int i = 0; i < 10; i++)
            CHECK(pthread_join(threads[i], NULL) == 0);
    }
    printf("total %ld\n", total);
    return 0;
}
