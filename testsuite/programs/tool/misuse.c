/* usage: misuse SCENARIO TYPE. Runs one scenario, right or wrong, on one type of lock. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static enum type { MUTEX, RECURSIVE, ERRORCHECK, ADAPTIVE, WRITER, READER, SPIN, C11 } type;
static const char *const type_names[] = {"mutex",  "recursive", "errorcheck", "adaptive",
                                         "writer", "reader",    "spin",       "c11"};

static struct lock {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
    pthread_spinlock_t spin;
    mtx_t c11;
} first, second, third;

static pthread_barrier_t meeting;

static void create(struct lock *lock) {
    static const int kinds[C11 + 1] = {[RECURSIVE] = PTHREAD_MUTEX_RECURSIVE,
                                       [ERRORCHECK] = PTHREAD_MUTEX_ERRORCHECK,
                                       [ADAPTIVE] = PTHREAD_MUTEX_ADAPTIVE_NP};
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, kinds[type]);
    pthread_mutex_init(&lock->mutex, &attributes);
    pthread_rwlock_init(&lock->rwlock, NULL);
    pthread_spin_init(&lock->spin, PTHREAD_PROCESS_PRIVATE);
    mtx_init(&lock->c11, mtx_timed);
}

/* Makes the one of five calls that suits the type. */
#define BY_TYPE(on_mutex, on_writer, on_reader, on_spin, on_c11)                                   \
    (type == WRITER   ? (on_writer)                                                                \
     : type == READER ? (on_reader)                                                                \
     : type == SPIN   ? (on_spin)                                                                  \
     : type == C11    ? (on_c11)                                                                   \
                      : (on_mutex))

static void take(struct lock *lock) {
    BY_TYPE(pthread_mutex_lock(&lock->mutex), pthread_rwlock_wrlock(&lock->rwlock),
            pthread_rwlock_rdlock(&lock->rwlock), pthread_spin_lock(&lock->spin),
            mtx_lock(&lock->c11));
}

static void try_to_take(struct lock *lock) {
    if (BY_TYPE(pthread_mutex_trylock(&lock->mutex), pthread_rwlock_trywrlock(&lock->rwlock),
                pthread_rwlock_tryrdlock(&lock->rwlock), pthread_spin_trylock(&lock->spin),
                mtx_trylock(&lock->c11)))
        abort();
}

static void take_within_a_minute(struct lock *lock) {
    struct timespec limit = {time(NULL) + 60, 0};
    BY_TYPE(pthread_mutex_timedlock(&lock->mutex, &limit),
            pthread_rwlock_timedwrlock(&lock->rwlock, &limit),
            pthread_rwlock_timedrdlock(&lock->rwlock, &limit), 0,
            mtx_timedlock(&lock->c11, &limit));
}

static void release(struct lock *lock) {
    BY_TYPE(pthread_mutex_unlock(&lock->mutex), pthread_rwlock_unlock(&lock->rwlock),
            pthread_rwlock_unlock(&lock->rwlock), pthread_spin_unlock(&lock->spin),
            mtx_unlock(&lock->c11));
}

static void destroy(struct lock *lock) {
    BY_TYPE(pthread_mutex_destroy(&lock->mutex), pthread_rwlock_destroy(&lock->rwlock),
            pthread_rwlock_destroy(&lock->rwlock), pthread_spin_destroy(&lock->spin),
            (mtx_destroy(&lock->c11), 0));
}

static void in_a_thread(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    pthread_join(thread, NULL);
}

static void nest(struct lock *outer, struct lock *inner, void (*take_inner)(struct lock *)) {
    take(outer);
    take_inner(inner);
    release(inner);
    release(outer);
}

static void *only_release(void *unused) {
    release(&first);
    return unused;
}

static void *only_take(void *unused) {
    take(&first);
    return unused;
}

static void *take_and_release(void *unused) {
    take(&first);
    release(&first);
    return unused;
}

static void *cross(void *is_timed) {
    take(&second);
    pthread_barrier_wait(&meeting);
    (is_timed ? take_within_a_minute : take)(&first);
    return NULL;
}

/* ---- Scenarios ---- */

static void foreign_unlock(void) {
    take(&first);
    in_a_thread(only_release);
}

static void own_unlock(void) {
    take_and_release(NULL);
    in_a_thread(take_and_release);
}

static void destroy_held(void) {
    take(&first);
    destroy(&first);
}

static void destroy_released(void) {
    take_and_release(NULL);
    destroy(&first);
}

static void end_holding(void) {
    in_a_thread(only_take);
}

static void *take_first_under(void *outer) {
    nest(outer, &first, take);
    return NULL;
}

static void close_circle_in_thread(struct lock *outer) {
    pthread_t thread;
    pthread_create(&thread, NULL, take_first_under, outer);
    pthread_join(thread, NULL);
}

static void opposite_orders(void) {
    nest(&first, &second, take);
    close_circle_in_thread(&second);
}

static void circle_of_three(void) {
    nest(&first, &second, take);
    nest(&second, &third, take);
    close_circle_in_thread(&third);
}

static void one_order(void) {
    nest(&first, &second, take);
    nest(&second, &third, take);
    nest(&first, &third, take);
}

static void opposite_try(void) {
    nest(&first, &second, take);
    nest(&second, &first, try_to_take);
}

static void opposite_after_destroy(void) {
    nest(&first, &second, take);
    destroy(&second);
    create(&second);
    nest(&second, &first, take);
}

static void cross_with_thread(void *is_timed) {
    pthread_t thread;
    pthread_create(&thread, NULL, cross, is_timed);
    take(&first);
    pthread_barrier_wait(&meeting);
    take(&second);
}

static void embrace(void) {
    cross_with_thread(NULL);
}

static void timed_embrace(void) {
    cross_with_thread(&meeting);
}

static void take_twice(void) {
    take(&first);
    take(&first);
    puts("not stuck");
    fflush(stdout);
    pause();
}

static void upgrade(void) {
    pthread_rwlock_rdlock(&first.rwlock);
    pthread_rwlock_wrlock(&first.rwlock);
}

static void long_hold(void) {
    pthread_t thread;
    take(&first);
    pthread_create(&thread, NULL, only_take, NULL);
    pause();
}

#define SCENARIO(name)                                                                             \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    SCENARIO(foreign_unlock),  SCENARIO(own_unlock),
    SCENARIO(destroy_held),    SCENARIO(destroy_released),
    SCENARIO(end_holding),     SCENARIO(opposite_orders),
    SCENARIO(circle_of_three), SCENARIO(one_order),
    SCENARIO(opposite_try),    SCENARIO(opposite_after_destroy),
    SCENARIO(embrace),         SCENARIO(timed_embrace),
    SCENARIO(take_twice),      SCENARIO(upgrade),
    SCENARIO(long_hold),
};

int main(int argc, char **argv) {
    alarm(60); /* some scenarios never end */
    while (argc == 3 && type < C11 && strcmp(type_names[type], argv[2]) != 0)
        type++;
    create(&first);
    create(&second);
    create(&third);
    pthread_barrier_init(&meeting, NULL, 2);
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(scenarios[i].name, argv[1]) == 0) {
            scenarios[i].run();
            return strcmp(type_names[type], argv[2]) != 0;
        }
    return 2;
}
