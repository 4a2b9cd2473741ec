/* Two threads take two mutexes in opposite orders. They never overlap,
   so the inversion is real but nothing hangs. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t disk_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void *flush_cache(void *arg) {
    CHECK(pthread_mutex_lock(&cache_lock) == 0 && pthread_mutex_lock(&disk_lock) == 0);
    puts("flushed");
    CHECK(pthread_mutex_unlock(&disk_lock) == 0 && pthread_mutex_unlock(&cache_lock) == 0);
    return arg;
}

KEEP void *fill_cache(void *arg) {
    CHECK(pthread_mutex_lock(&disk_lock) == 0 && pthread_mutex_lock(&cache_lock) == 0);
    puts("filled");
    CHECK(pthread_mutex_unlock(&cache_lock) == 0 && pthread_mutex_unlock(&disk_lock) == 0);
    return arg;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, flush_cache, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, fill_cache, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
