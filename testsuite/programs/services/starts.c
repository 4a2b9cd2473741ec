/* Threads that are joined, detached and forgotten in every way. */
#include "scenarios.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <threads.h>

static _Atomic pid_t latest;
static sem_t may_end;

static void *errand(void *way) {
    if (way == &may_end)
        CHECK(sem_wait(&may_end) == 0);
    latest = gettid();
    if (way == (void *)pthread_detach)
        CHECK(pthread_detach(pthread_self()) == 0);
    if (way == (void *)pthread_exit)
        pthread_exit(NULL);
    return NULL;
}

static int c11_errand(void *unused) {
    return errand(unused) != NULL;
}

/* The kernel says when. */
static void await_end(void) {
    while (!latest || tgkill(getpid(), latest, 0) == 0)
        usleep(200);
    latest = 0;
}

static pthread_t ended_thread(void *way) {
    pthread_t thread = start_thread(errand, way);
    await_end();
    return thread;
}

KEEP static void forget(void *way) {
    pthread_t thread = 0;
    CHECK(pthread_create(&thread, NULL, errand, way) == 0); /* forgotten */
    await_end();
}

SCENARIO(forget_some) {
    for (long i = 0; i < number; i++)
        forget(i % 2 ? (void *)pthread_exit : NULL);
    run_thread(errand, NULL);
}

SCENARIO(forget_and_stay) {
    forget_some(number);
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0);
    getchar();
}

/* Ten start. */
SCENARIO(claim_in_every_way) {
    struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 5000);
    CHECK(pthread_join(ended_thread(NULL), NULL) == 0);
    CHECK(pthread_tryjoin_np(ended_thread(NULL), NULL) == 0);
    CHECK(pthread_timedjoin_np(ended_thread(NULL), NULL, &soon) == 0);
    CHECK(pthread_clockjoin_np(ended_thread(NULL), NULL, CLOCK_REALTIME, &soon) == 0);
    CHECK(pthread_detach(ended_thread(NULL)) == 0);
    ended_thread((void *)pthread_detach);

    thrd_t c11 = 0;
    for (int joins = 0; joins < 2; joins++) {
        CHECK(thrd_create(&c11, c11_errand, NULL) == thrd_success);
        await_end();
        CHECK((joins ? thrd_join(c11, NULL) : thrd_detach(c11)) == thrd_success);
    }
    pthread_t thread = 0;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0 &&
          pthread_create(&thread, &attributes, errand, NULL) == 0);
    await_end();
    CHECK(pthread_attr_setstacksize(&attributes, 1UL << 60) == 0 &&
          pthread_create(&thread, &attributes, errand, NULL) != 0);
    CHECK(sem_init(&may_end, 0, 0) == 0);
    start_thread(errand, &may_end); /* it still runs at exit */
}

SCENARIO(give_up_joining) {
    struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 1);
    CHECK(sem_init(&may_end, 0, 0) == 0);
    pthread_t thread = start_thread(errand, &may_end);
    CHECK(pthread_tryjoin_np(thread, NULL) == EBUSY);
    CHECK(pthread_timedjoin_np(thread, NULL, &soon) == ETIMEDOUT && sem_post(&may_end) == 0);
    await_end();
}

static atomic_long ended;

static void *end_at_once(void *detaches) {
    if (detaches)
        CHECK(pthread_detach(pthread_self()) == 0);
    ended++;
    return NULL;
}

static void *start_many(void *count) {
    for (long i = 0; i < (long)count; i++) {
        pthread_t thread = start_thread(end_at_once, i % 3 ? NULL : count);
        if (i % 3)
            CHECK((i % 3 == 1 ? pthread_detach(thread) : pthread_join(thread, NULL)) == 0);
    }
    return NULL;
}

/* Stacks, and so pthread_ts, pass between two starters as fast as they can. */
SCENARIO(race) {
    pthread_t other = start_thread(start_many, (void *)number);
    start_many((void *)number);
    CHECK(pthread_join(other, NULL) == 0);
    while (ended < 2 * number)
        usleep(200);
}
