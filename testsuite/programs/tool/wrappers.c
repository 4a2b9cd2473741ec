/* Locks that are taken through the program's own functions, whose names say nothing. */
#include "program.h"

#include <pthread.h>

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;

KEEP static void take(void) {
    CHECK(pthread_mutex_lock(&table) == 0);
}

KEEP static void drop(void) {
    CHECK(pthread_mutex_unlock(&table) == 0);
}

static inline void begin(void) {
    take();
    NO_TAIL_CALL();
}

KEEP static void *insert(void *unused) {
    begin(); /* the waiter */
    drop();
    return unused;
}

/* It ends in a tail call, so it is missing from the path of the release. */
KEEP static void rebuild(pthread_t *other) {
    take(); /* the holder */
    CHECK(pthread_create(other, NULL, insert, NULL) == 0);
    while (__atomic_load_n(&table.__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(1000);
    usleep(20000);
    drop(); /* the end of the hold */
}

KEEP static void hold_lock(void) {
    CHECK(pthread_mutex_lock(&left) == 0); /* no wrapper, whatever its name */
    CHECK(pthread_mutex_unlock(&left) == 0);
}

KEEP static void take_both(void) {
    CHECK(pthread_mutex_lock(&left) == 0);
    CHECK(pthread_mutex_lock(&right) == 0); /* it chooses the order */
}

int main(void) {
    pthread_t other;
    rebuild(&other);
    CHECK(pthread_join(other, NULL) == 0);
    hold_lock();
    take_both();
    CHECK(pthread_mutex_unlock(&right) == 0);
    CHECK(pthread_mutex_unlock(&left) == 0);
    return 0;
}
