#include "program.h"

#include <pthread.h>

static pthread_mutex_t module_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void module_work(void) {
    CHECK(pthread_mutex_lock(&module_lock) == 0 && pthread_mutex_unlock(&module_lock) == 0);
}
