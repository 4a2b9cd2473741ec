/* Locks whose memory is copied, moved, overwritten or inherited, and with it the runtime's mark. */
#include "../scenarios.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

struct account {
    long balance;
    pthread_mutex_t lock;
};

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

KEEP static void nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    CHECK(pthread_mutex_lock(outer) == 0);
    CHECK(pthread_mutex_lock(inner) == 0);
    CHECK(pthread_mutex_unlock(inner) == 0);
    CHECK(pthread_mutex_unlock(outer) == 0);
}

KEEP static void transfer(struct account *from, struct account *to, int times) {
    for (int i = 0; i < times; i++)
        nest(&from->lock, &to->lock);
}

/* Were the copies taken for their originals, this would be an inversion. */
SCENARIO(copy) {
    struct account *originals = calloc(2, sizeof *originals);
    struct account *copies = malloc(2 * sizeof *copies);
    transfer(&originals[0], &originals[1], 3);
    memcpy(copies, originals, 2 * sizeof *copies);
    transfer(&copies[1], &copies[0], 5);
    transfer(&originals[0], &originals[1], 4);
    free(copies);
    free(originals);
}

SCENARIO(grow) {
    struct account *accounts = calloc(2, sizeof *accounts);
    transfer(&accounts[0], &accounts[1], 3);
    uintptr_t before = (uintptr_t)accounts;
    accounts = realloc(accounts, 1 << 20);
    CHECK(accounts && (uintptr_t)accounts != before);
    transfer(&accounts[0], &accounts[1], 5);
    free(accounts);
}

/* The same account is always locked first, wherever it lies. */
SCENARIO(swap) {
    struct account *accounts = calloc(2, sizeof *accounts);
    transfer(&accounts[0], &accounts[1], 3);
    struct account moved = accounts[0];
    accounts[0] = accounts[1];
    accounts[1] = moved;
    transfer(&accounts[1], &accounts[0], 5);
    free(accounts);
}

/* While the mutex is away, its place is a condition's. */
SCENARIO(come_back) {
    union {
        pthread_mutex_t mutex;
        pthread_cond_t condition;
    } *place = calloc(1, sizeof *place);
    nest(&first, &place->mutex);
    pthread_mutex_t away = place->mutex;
    CHECK(pthread_cond_init(&place->condition, NULL) == 0);
    CHECK(pthread_mutex_lock(&first) == 0);
    CHECK(pthread_cond_timedwait(&place->condition, &first, &(struct timespec){0}) == ETIMEDOUT);
    CHECK(pthread_mutex_unlock(&first) == 0);
    place->mutex = away;
    for (int i = 0; i < 5; i++)
        nest(&first, &place->mutex);
    free(place);
}

SCENARIO(reassign) {
    for (int i = 0; i < 3; i++)
        nest(&first, &second);
    first = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < 5; i++)
        nest(&second, &first);
}

/* The number chooses what keeps the first lock from getting a mark. */
SCENARIO(replace_unmarked) {
    pthread_mutex_t *place = malloc(sizeof *place);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, number == 0);
    pthread_mutexattr_setpshared(&attributes, number == 1);
    pthread_mutexattr_setprotocol(&attributes, number == 2 ? PTHREAD_PRIO_INHERIT : 0);
    CHECK(pthread_mutex_init(place, &attributes) == 0);
    nest(&first, place);
    *place = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    nest(place, &first);
    free(place);
}

SCENARIO(replace_shared_rwlock) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    CHECK(pthread_rwlock_init(&table, &attributes) == 0);
    CHECK(pthread_mutex_lock(&first) == 0 && pthread_rwlock_wrlock(&table) == 0);
    CHECK(pthread_rwlock_unlock(&table) == 0 && pthread_mutex_unlock(&first) == 0);
    table = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    CHECK(pthread_rwlock_wrlock(&table) == 0 && pthread_mutex_lock(&first) == 0);
    CHECK(pthread_mutex_unlock(&first) == 0 && pthread_rwlock_unlock(&table) == 0);
}

KEEP static void use_all(int times) {
    for (int i = 0; i < times; i++) {
        CHECK(pthread_rwlock_wrlock(&table) == 0);
        nest(&first, &second);
        CHECK(pthread_rwlock_unlock(&table) == 0);
    }
}

KEEP static void await(pid_t child) {
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* The child meets the locks in another order, so its records lie elsewhere than its parent's. */
SCENARIO(inherit) {
    use_all(3);
    CHECK(pthread_mutex_lock(&second) == 0);
    pid_t child = fork();
    CHECK(pthread_mutex_unlock(&second) == 0);
    use_all(child ? 4 : 20);
    if (!child)
        return;
    await(child);
    printf("%d", child);
}

/* A private mutex in shared memory works while processes take turns. It stays the same lock, so
   the inversion is found. */
SCENARIO(take_turns) {
    pthread_mutex_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    nest(&first, shared);
    pid_t child = fork();
    if (!child) {
        nest(&first, shared);
        return;
    }
    await(child);
    nest(shared, &first);
}
