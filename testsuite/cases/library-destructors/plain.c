#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t setup_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static void (*registered)(void);
static int early_descriptor;

static void call_back(void) {
    registered();
}

__attribute__((constructor)) static void begin_setup(void) {
    pthread_mutex_lock(&setup_lock);
    pthread_rwlock_rdlock(&setup_rwlock);
    early_descriptor = dup(STDIN_FILENO);
    atexit(call_back);
}

void finish_setup(void (*callback)(void)) {
    registered = callback;
    close(early_descriptor);
    pthread_rwlock_unlock(&setup_rwlock);
    pthread_mutex_unlock(&setup_lock);
}

__attribute__((destructor)) static void tear_down(void) {
    call_back();
}
