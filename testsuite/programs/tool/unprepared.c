/* Programs that hang, and one that only idles, for a look at a process with no runtime in it. */
#include "scenarios.h"

#include <poll.h>

pthread_mutex_t accounts[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t work_ready = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t step;

KEEP static void *refund(void *unused) {
    CHECK(pthread_mutex_lock(&accounts[1]) == 0);
    pthread_barrier_wait(&step);
    CHECK(pthread_mutex_lock(&accounts[0]) == 0); /* the second of refund */
    return unused;
}

SCENARIO(crossed) {
    CHECK(pthread_barrier_init(&step, NULL, 2) == 0);
    start_thread(refund, NULL);
    CHECK(pthread_mutex_lock(&accounts[0]) == 0);
    pthread_barrier_wait(&step);
    CHECK(pthread_mutex_lock(&accounts[1]) == 0); /* the second of crossed */
}

KEEP static void *look_up(void *unused) {
    CHECK(pthread_rwlock_rdlock(&index_lock) == 0);
    return unused;
}

SCENARIO(joined) {
    CHECK(pthread_rwlock_wrlock(&index_lock) == 0);
    run_thread(look_up, NULL);
}

KEEP static void *leave_locked(void *unused) {
    CHECK(pthread_mutex_lock(&accounts[0]) == 0);
    return unused;
}

SCENARIO(orphaned) {
    run_thread(leave_locked, NULL);
    CHECK(pthread_mutex_lock(&accounts[0]) == 0);
}

KEEP static void *await_work(void *unused) {
    CHECK(pthread_mutex_lock(&accounts[0]) == 0);
    while (pthread_cond_wait(&work_ready, &accounts[0]) == 0)
        continue;
    return unused;
}

SCENARIO(forgotten) {
    run_thread(await_work, NULL);
}

SCENARIO(idle) {
    start_thread(await_work, NULL);
    CHECK(getchar() == EOF);
}

SCENARIO(ticking) {
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) == 0) /* the event loop */
        continue;
}
