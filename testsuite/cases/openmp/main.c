/* OpenMP's outlined bodies run on its own threads, which outlive main. */
#include "program.h"

#include <pthread.h>

static pthread_mutex_t sum_lock = PTHREAD_MUTEX_INITIALIZER;
static long sum;

KEEP void item(int i) {
    pthread_mutex_lock(&sum_lock);
    sum += i;
    pthread_mutex_unlock(&sum_lock);
}

KEEP void task(void) {
    CHECK(close(dup(STDIN_FILENO)) == 0);
}

KEEP void spread(void) {
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 400; i++)
        item(i);
#pragma omp parallel num_threads(4)
#pragma omp single
    for (int i = 0; i < 8; i++) {
#pragma omp task
        task();
    }
}

int main(void) {
    spread();
    printf("%ld\n", sum);
    return 0;
}
