/* Scenarios of one type of lock each. */
#include "peak_memory.h"
#include "scenarios.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void *pass_through(void *lock) {
    CHECK(pthread_mutex_lock(lock) == 0 && pthread_mutex_unlock(lock) == 0);
    return NULL;
}

static void nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    CHECK(pthread_mutex_lock(outer) == 0);
    pass_through(inner);
    CHECK(pthread_mutex_unlock(outer) == 0);
}

SCENARIO(change_owner) {
    pass_through(&mutex);
    pass_through(&mutex);
    run_thread(pass_through, &mutex);
    pass_through(&mutex);
}

static void *read_in_every_form(void *unused) {
    struct timespec past = {0, 0};
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0 && pthread_rwlock_tryrdlock(&rwlock) == 0);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, &past) == 0);
    CHECK(pthread_rwlock_clockrdlock(&rwlock, CLOCK_MONOTONIC, &past) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_rwlock_unlock(&rwlock) == 0);
    return unused;
}

SCENARIO(share) {
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0);
    run_thread(read_in_every_form, NULL);
    CHECK(pthread_rwlock_unlock(&rwlock) == 0);
}

SCENARIO(wait_in_vain) {
    CHECK(pthread_mutex_lock(&mutex) == 0);
    struct timespec deadline = deadline_in_ms(CLOCK_REALTIME, 100);
    CHECK(pthread_cond_timedwait(&condition, &mutex, &deadline) == ETIMEDOUT);
    deadline = deadline_in_ms(CLOCK_MONOTONIC, 100);
    CHECK(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &deadline) == ETIMEDOUT);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
}

static mtx_t c11_mutex;
static cnd_t c11_condition;

static int wake(void *unused) {
    (void)unused;
    CHECK(mtx_lock(&c11_mutex) == thrd_success && cnd_signal(&c11_condition) == thrd_success);
    return mtx_unlock(&c11_mutex);
}

SCENARIO(wait_in_c11) {
    thrd_t waker;
    CHECK(mtx_init(&c11_mutex, mtx_plain) == thrd_success && cnd_init(&c11_condition) == 0);
    CHECK(mtx_lock(&c11_mutex) == thrd_success);
    CHECK(cnd_timedwait(&c11_condition, &c11_mutex, &(struct timespec){0, 0}) == thrd_timedout);
    CHECK(thrd_create(&waker, wake, NULL) == thrd_success);
    CHECK(cnd_wait(&c11_condition, &c11_mutex) == thrd_success);
    CHECK(mtx_unlock(&c11_mutex) == thrd_success && thrd_join(waker, NULL) == thrd_success);
}

static void init_with(pthread_mutex_t *lock, int (*set)(pthread_mutexattr_t *, int), int value) {
    pthread_mutexattr_t attributes;
    CHECK(pthread_mutexattr_init(&attributes) == 0 && set(&attributes, value) == 0);
    CHECK(pthread_mutex_init(lock, &attributes) == 0);
}

static void *die_holding(void *lock) {
    CHECK(pthread_mutex_lock(lock) == 0);
    return NULL;
}

SCENARIO(inherit_from_the_dead) {
    init_with(&mutex, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    run_thread(die_holding, &mutex);
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_consistent(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    pass_through(&mutex);
}

SCENARIO(get_errors) {
    init_with(&mutex, pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == EDEADLK);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &(struct timespec){0, 0}) == EINVAL);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, &(struct timespec){0, -1}) == EINVAL);
    CHECK(pthread_rwlock_clockwrlock(&rwlock, CLOCK_BOOTTIME, &(struct timespec){0, 0}) == EINVAL);
    CHECK(pthread_rwlock_wrlock(&rwlock) == 0 && pthread_rwlock_rdlock(&rwlock) == EDEADLK);
    CHECK(pthread_rwlock_unlock(&rwlock) == 0);
}

SCENARIO(share_between_processes) {
    pthread_mutex_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    init_with(shared, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
    pid_t child = fork();
    for (long i = 0; i < number; i++)
        pass_through(shared);
    CHECK(child == 0 || waitpid(child, NULL, 0) == child);
}

SCENARIO(hold_many) {
    pthread_mutex_t *locks = calloc(number, sizeof *locks);
    for (long i = 0; i < number; i++)
        CHECK(pthread_mutex_lock(&locks[i]) == 0);
    for (long i = 0; i < number; i++)
        CHECK(pthread_mutex_unlock(&locks[i]) == 0);
}

SCENARIO(lock_in_a_ring) {
    pthread_mutex_t *locks = calloc(number, sizeof *locks);
    for (long i = 0; i < number; i++)
        nest(&locks[i], &locks[(i + 1) % number]);
}

/* Takes random pairs, and prints whether their order has a cycle. */
SCENARIO(nest_at_random) {
    enum { LOCKS = 12 };
    static pthread_mutex_t locks[LOCKS];
    static char leads_to[LOCKS][LOCKS];
    srand((unsigned)number);
    for (int step = 0; step < 12; step++) {
        int outer = rand() % LOCKS;
        int inner = (outer + 1 + rand() % (LOCKS - 1)) % LOCKS;
        nest(&locks[outer], &locks[inner]);
        leads_to[outer][inner] = 1;
    }
    int has_cycle = 0;
    for (int via = 0; via < LOCKS; via++)
        for (int pair = 0; pair < LOCKS * LOCKS; pair++)
            leads_to[pair / LOCKS][pair % LOCKS] |=
                leads_to[pair / LOCKS][via] & leads_to[via][pair % LOCKS];
    for (int lock = 0; lock < LOCKS; lock++)
        has_cycle |= leads_to[lock][lock];
    printf("%d", has_cycle);
}

/* A bank locks any two of its accounts, the lower first; but its last transfer does not. */
SCENARIO(transfer) {
    pthread_mutex_t *accounts = calloc(number, sizeof *accounts);
    for (long i = 0; i < number * number; i++) {
        long low = rand() % (number - 1);
        nest(&accounts[low], &accounts[low + 1 + rand() % (number - 1 - low)]);
    }
    nest(&accounts[number - 1], &accounts[0]);
}

/* Prints how many KiB it grew by, over pairs of short-lived locks that never meet twice. */
SCENARIO(nest_briefly) {
    pthread_mutex_t *locks = calloc(2 * number, sizeof *locks);
    nest(&mutex, &locks[2 * number - 1]);
    long before = peak_kilobytes();
    for (long outer = 0; outer < number; outer++) {
        for (long inner = number; inner < 2 * number; inner++)
            nest(&locks[outer], &locks[inner]);
        CHECK(pthread_mutex_destroy(&locks[outer]) == 0);
    }
    printf("%ld", peak_kilobytes() - before);
    nest(&locks[2 * number - 1], &mutex);
}
