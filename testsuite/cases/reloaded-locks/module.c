#include "program.h"

#include <pthread.h>

static pthread_mutex_t module_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void nest(pthread_mutex_t *other, int own_first) {
    CHECK(pthread_mutex_lock(own_first ? &module_lock : other) == 0);
    CHECK(pthread_mutex_lock(own_first ? other : &module_lock) == 0);
    CHECK(pthread_mutex_unlock(other) == 0 && pthread_mutex_unlock(&module_lock) == 0);
}
