/* A thread takes a free mutex and keeps it for 300 ms while main waits. The wait is blamed on that
   holder, though it never waited itself, and not on the function that locks most often. */
#include "program.h"

#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;

KEEP void look_up(void) {
    CHECK(pthread_mutex_lock(&cache_lock) == 0 && pthread_mutex_unlock(&cache_lock) == 0);
}

KEEP void rebuild_cache(void) {
    CHECK(pthread_mutex_lock(&cache_lock) == 0);
    CHECK(sem_post(&is_held) == 0);
    while (__atomic_load_n(&cache_lock.__data.__lock, __ATOMIC_RELAXED) != 2) /* no waiter yet */
        usleep(100);
    CHECK(usleep(300000) == 0);
    CHECK(pthread_mutex_unlock(&cache_lock) == 0);
}

KEEP void *maintainer(void *arg) {
    for (int i = 0; i < 1000; i++)
        look_up();
    rebuild_cache();
    return arg;
}

KEEP int main(void) {
    pthread_t thread;
    CHECK(sem_init(&is_held, 0, 0) == 0 && pthread_create(&thread, NULL, maintainer, NULL) == 0);
    CHECK(sem_wait(&is_held) == 0);
    for (int i = 0; i < 1000; i++)
        look_up();
    CHECK(pthread_join(thread, NULL) == 0);
    puts("done");
    return 0;
}
