/* Exactly five acquisitions wait: main lets go only after glibc's lock word shows a waiter.
   A second mutex is used by the same threads but never waited for. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t calm_lock = PTHREAD_MUTEX_INITIALIZER;
static int visits;

KEEP void *waiter(void *arg) {
    CHECK(pthread_mutex_lock(&hot_lock) == 0);
    visits++;
    CHECK(pthread_mutex_unlock(&hot_lock) == 0);
    CHECK(pthread_mutex_lock(&calm_lock) == 0 && pthread_mutex_unlock(&calm_lock) == 0);
    return arg;
}

int main(void) {
    for (int round = 0; round < 5; round++) {
        pthread_t thread;
        CHECK(pthread_mutex_lock(&hot_lock) == 0);
        CHECK(pthread_create(&thread, NULL, waiter, NULL) == 0);
        while (__atomic_load_n(&hot_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
            usleep(500);
        CHECK(pthread_mutex_unlock(&hot_lock) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
        CHECK(pthread_mutex_lock(&calm_lock) == 0 && pthread_mutex_unlock(&calm_lock) == 0);
    }
    printf("visits %d\n", visits);
    return 0;
}
