#include "program.h"

#include <pthread.h>

static pthread_mutex_t module_lock = PTHREAD_MUTEX_INITIALIZER;
static int starts;

__attribute__((constructor)) KEEP void module_start(void) {
    starts++;
}

__attribute__((destructor)) KEEP void module_stop(void) {
    starts--;
}

KEEP int module_work(void) {
    CHECK(pthread_mutex_lock(&module_lock) == 0 && dup(STDIN_FILENO) >= 0);
    CHECK(pthread_mutex_unlock(&module_lock) == 0);
    return starts;
}
