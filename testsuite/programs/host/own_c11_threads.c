/* A library that has C11's threads for systems without them. As in TinyCThread, success is 1, which
   glibc has for "busy". */
#include "../program.h"

#include <pthread.h>

enum { FAILURE, SUCCESS };

int thrd_create(pthread_t *thread, void *(*routine)(void *), void *argument);
int mtx_lock(pthread_mutex_t *mutex);
int mtx_trylock(pthread_mutex_t *mutex);
int mtx_unlock(pthread_mutex_t *mutex);

#ifdef LIBRARY
int thrd_create(pthread_t *thread, void *(*routine)(void *), void *argument) {
    return pthread_create(thread, NULL, routine, argument) == 0 ? SUCCESS : FAILURE;
}

int mtx_lock(pthread_mutex_t *mutex) {
    return pthread_mutex_lock(mutex) == 0 ? SUCCESS : FAILURE;
}

int mtx_trylock(pthread_mutex_t *mutex) {
    return pthread_mutex_trylock(mutex) == 0 ? SUCCESS : FAILURE;
}

int mtx_unlock(pthread_mutex_t *mutex) {
    return pthread_mutex_unlock(mutex) == 0 ? SUCCESS : FAILURE;
}
#else
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *unused) {
    CHECK(mtx_lock(&lock) == SUCCESS && mtx_unlock(&lock) == SUCCESS);
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(thrd_create(&thread, work, NULL) == SUCCESS && pthread_join(thread, NULL) == 0);
    work(NULL);
}
#endif
