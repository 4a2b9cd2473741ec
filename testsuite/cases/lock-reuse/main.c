/* One piece of memory is a mutex, then a rwlock, then a mutex set up by assignment, on changing
   sides of a lasting lock. The only mistake is one refused destroy of a held mutex. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t lasting_lock = PTHREAD_MUTEX_INITIALIZER;
union cell {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
};

KEEP void mutex_outside(union cell *cell, int hasty) {
    cell->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    CHECK(pthread_mutex_lock(&cell->mutex) == 0);
    CHECK(pthread_mutex_lock(&lasting_lock) == 0 && pthread_mutex_unlock(&lasting_lock) == 0);
    if (hasty)
        printf("destroy refused %d\n", pthread_mutex_destroy(&cell->mutex) == EBUSY);
    CHECK(pthread_mutex_unlock(&cell->mutex) == 0 && pthread_mutex_destroy(&cell->mutex) == 0);
}

KEEP void rwlock_inside(union cell *cell) {
    CHECK(pthread_rwlock_init(&cell->rwlock, NULL) == 0);
    CHECK(pthread_mutex_lock(&lasting_lock) == 0);
    CHECK(pthread_rwlock_wrlock(&cell->rwlock) == 0 && pthread_rwlock_unlock(&cell->rwlock) == 0);
    CHECK(pthread_mutex_unlock(&lasting_lock) == 0);
    CHECK(pthread_rwlock_destroy(&cell->rwlock) == 0);
}

int main(void) {
    union cell cell;
    for (int i = 0; i < 4; i++) {
        mutex_outside(&cell, i == 2);
        rwlock_inside(&cell);
    }
    return 0;
}
