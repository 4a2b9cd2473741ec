/* While main holds a mutex, another thread fails three trylocks and two timedlocks.
   Once it is free, both kinds of attempt succeed. */
#include "program.h"

#include <pthread.h>
#include <time.h>

pthread_mutex_t busy_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP int timed_attempt(void) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 10000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return pthread_mutex_timedlock(&busy_lock, &until);
}

static void *hopeful(void *arg) {
    for (int i = 0; i < 3; i++)
        printf("busy %d\n", pthread_mutex_trylock(&busy_lock) == EBUSY);
    for (int i = 0; i < 2; i++)
        printf("timed out %d\n", timed_attempt() == ETIMEDOUT);
    return arg;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_mutex_lock(&busy_lock) == 0);
    CHECK(pthread_create(&thread, NULL, hopeful, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(pthread_mutex_unlock(&busy_lock) == 0);
    CHECK(pthread_mutex_trylock(&busy_lock) == 0 && pthread_mutex_unlock(&busy_lock) == 0);
    CHECK(timed_attempt() == 0 && pthread_mutex_unlock(&busy_lock) == 0);
    return 0;
}
