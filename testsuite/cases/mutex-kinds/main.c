/* Every level of a recursive mutex counts, and is no deadlock. An error-checking mutex
   refuses an unlock from a thread that does not hold it. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t nested_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_mutex_t checked_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

KEEP void descend(int levels) {
    CHECK(pthread_mutex_lock(&nested_lock) == 0);
    if (levels > 1)
        descend(levels - 1);
    CHECK(pthread_mutex_unlock(&nested_lock) == 0);
}

KEEP void *stranger(void *arg) {
    printf("refused %d\n", pthread_mutex_unlock(&checked_lock) == EPERM);
    return arg;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < 10; i++)
        descend(5);
    CHECK(pthread_mutex_lock(&checked_lock) == 0);
    CHECK(pthread_create(&thread, NULL, stranger, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(pthread_mutex_unlock(&checked_lock) == 0);
    return 0;
}
