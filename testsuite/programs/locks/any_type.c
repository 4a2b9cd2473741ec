/* Scenarios that hold for every type of lock. */
#include "locks/lock_types.h"
#include "scenarios.h"

#include <stdatomic.h>

static lock_type first, second, third;
static atomic_int is_about_to_wait;

__attribute__((constructor)) static void prepare(void) {
    CHECK(INIT(&first) == 0 && INIT(&second) == 0 && INIT(&third) == 0);
}

/* Tries each form that can give up, releasing what it gets. Prints how many there are. */
static void *attempt(void *should_succeed) {
    int forms = 1;
    int successes = TRY(&first) == 0 && UNLOCK(&first) == 0;
#ifdef TIMED
    struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 1);
    successes += TIMED(&first, &soon) == 0 && UNLOCK(&first) == 0;
    forms++;
#endif
#ifdef CLOCKED
    soon = deadline_in_ms(CLOCK_MONOTONIC, 1);
    successes += CLOCKED(&first, CLOCK_MONOTONIC, &soon) == 0 && UNLOCK(&first) == 0;
    forms++;
#endif
    CHECK(successes == (should_succeed ? forms : 0));
    if (should_succeed)
        printf("%d", forms);
    return NULL;
}

SCENARIO(use_every_form) {
    attempt((void *)&first);
    CHECK(LOCK(&first) == 0);
    run_thread(attempt, NULL);
    CHECK(UNLOCK(&first) == 0);
}

KEEP static void *wait_in_line(void *unused) {
    is_about_to_wait = 1;
    CHECK(LOCK(&first) == 0 && UNLOCK(&first) == 0);
    return unused;
}

SCENARIO(keep_another_waiting) {
    CHECK(LOCK(&first) == 0);
    pthread_t waiter = start_thread(wait_in_line, NULL);
    while (!is_about_to_wait)
        usleep(100);
    usleep(number * 1000);
    CHECK(UNLOCK(&first) == 0 && pthread_join(waiter, NULL) == 0);
}

static void nest(lock_type *outer, lock_type *inner) {
    CHECK(LOCK(outer) == 0 && LOCK(inner) == 0 && UNLOCK(inner) == 0 && UNLOCK(outer) == 0);
}

static void *nest_pair(void *pair) {
    nest(((lock_type **)pair)[0], ((lock_type **)pair)[1]);
    return NULL;
}

static void nest_in_thread(lock_type *outer, lock_type *inner) {
    run_thread(nest_pair, (lock_type *[]){outer, inner});
}

SCENARIO(invert_two) {
    nest(&first, &second);
    nest_in_thread(&second, &first);
}

SCENARIO(invert_three) {
    nest(&first, &second);
    nest_in_thread(&second, &third);
    nest_in_thread(&third, &first);
}

SCENARIO(invert_alone) {
    nest(&first, &second);
    nest(&second, &first);
}

static void *invert_under_third(void *unused) {
    CHECK(LOCK(&third) == 0);
    nest(&second, &first);
    CHECK(UNLOCK(&third) == 0);
    return unused;
}

SCENARIO(invert_under_guard) {
    CHECK(LOCK(&third) == 0);
    nest(&first, &second);
    CHECK(UNLOCK(&third) == 0);
    run_thread(invert_under_third, NULL);
}

SCENARIO(forget_guard) {
    invert_under_guard(0);
    nest(&first, &second);
}

SCENARIO(keep_order) {
    nest(&first, &second);
    nest(&first, &third);
    CHECK(LOCK(&second) == 0 && LOCK(&third) == 0 && UNLOCK(&second) == 0 && UNLOCK(&third) == 0);
}

SCENARIO(invert_by_trying) {
    nest(&first, &second);
    CHECK(LOCK(&second) == 0 && TRY(&first) == 0 && UNLOCK(&first) == 0 && UNLOCK(&second) == 0);
}

SCENARIO(invert_after_destroying) {
    nest(&first, &second);
    DESTROY(&second);
    CHECK(INIT(&second) == 0);
    nest(&second, &first);
}

static void *lock_and_leave(void *lock) {
    CHECK(LOCK((lock_type *)lock) == 0);
    return NULL;
}

SCENARIO(end_thread_holding) {
    run_thread(lock_and_leave, (void *)&first);
}

SCENARIO(destroy_held) {
    CHECK(LOCK(&first) == 0);
    DESTROY(&first);
}

SCENARIO(unlock_twice) {
    CHECK(LOCK(&first) == 0 && UNLOCK(&first) == 0);
    UNLOCK(&first);
}

static long total;

static void *add_up(void *rounds) {
    for (long i = 0; i < (long)rounds; i++) {
        CHECK(LOCK(&first) == 0);
        total++;
        CHECK(UNLOCK(&first) == 0);
    }
    return NULL;
}

SCENARIO(crowd) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(add_up, (void *)number);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(total == 4 * number);
}
