/* Descriptors, heap blocks and locks. What one thread keeps, any other may release. */
#include "stress.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

enum { SLOTS = 48, UNTOUCHED_ERRNO = 4242 };

/* For a call that succeeds, and so leaves errno alone. */
#define CHECK_QUIET(condition)                                                                     \
    do {                                                                                           \
        errno = UNTOUCHED_ERRNO;                                                                   \
        CHECK((condition) && errno == UNTOUCHED_ERRNO);                                            \
    } while (0)

static struct slot {
    atomic_flag is_taken;
    int fd; /* or 0 */
    unsigned char *block, pattern;
    size_t size;
    struct share descriptor_share, block_share;
} slots[SLOTS];

static struct slot *take_slot(void) {
    for (;;) {
        struct slot *slot = &slots[random_below(SLOTS)];
        if (!atomic_flag_test_and_set(&slot->is_taken))
            return slot;
    }
}

/* ---- Descriptors ---- */

static void close_kept(struct slot *slot) {
    if (!slot->fd)
        return;
    CHECK_QUIET(close(slot->fd) == 0);
    take_back(slot->descriptor_share);
    slot->fd = 0;
}

static void keep_descriptor(struct slot *slot, int fd, const char *function, moment before) {
    note(function, FD_USED, 1, before);
    slot->fd = fd;
    slot->descriptor_share = note(function, FD_LIVE, 1, before);
    atomic_flag_clear(&slot->is_taken);
}

KEEP void counted_open(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct slot *slot = take_slot();
    close_kept(slot);
    CHECK(open("/dev/null/absent", O_RDONLY) < 0 && errno == ENOTDIR);
    int fd;
    CHECK_QUIET((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) > 2);
    keep_descriptor(slot, fd, __func__, called);
}

KEEP void counted_dup2(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct slot *slot = take_slot();
    int fd = slot->fd ? dup3(STDERR_FILENO, slot->fd, O_CLOEXEC)
                      : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    CHECK(fd > 2);
    if (slot->fd)
        take_back(slot->descriptor_share);
    keep_descriptor(slot, fd, __func__, called);
}

/* Signal handlers call this one. */
KEEP void counted_pipe(moment called) {
    NOTE(CALL_COUNT, 1, called);
    int ends[2];
    char byte = 0;
    CHECK_QUIET(pipe2(ends, O_CLOEXEC) == 0);
    NOTE(FD_USED, 2, called);
    CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1 && byte == 'x');
    CHECK_QUIET(close(ends[0]) == 0 && close(ends[1]) == 0);
}

/* ---- The heap ---- */

static void check_block(const struct slot *slot, size_t size) {
    for (size_t i = 0; i < size; i++)
        CHECK(slot->block[i] == slot->pattern);
}

static void free_kept(struct slot *slot) {
    if (!slot->block)
        return;
    check_block(slot, slot->size);
    free(slot->block);
    take_back(slot->block_share);
    slot->block = NULL;
    slot->size = 0;
}

/* Most are of the sizes that locks have, to land where one was. A few are mapped on their own. */
static size_t random_size(void) {
    return 1 + random_below(random_below(200) ? 160 : 300000);
}

static void keep_block(struct slot *slot, size_t size, const char *function, moment before) {
    CHECK(slot->block);
    note(function, MEM_TOTAL, (long)size, before);
    slot->block_share = note(function, MEM_LIVE, (long)size, before);
    slot->size = size;
    slot->pattern = (unsigned char)random_below(256);
    memset(slot->block, slot->pattern, size);
    atomic_flag_clear(&slot->is_taken);
}

KEEP void counted_malloc(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct slot *slot = take_slot();
    free_kept(slot);
    size_t size = random_size();
    slot->block = random_below(2) ? malloc(size) : calloc(size, 1);
    keep_block(slot, size, __func__, called);
}

KEEP void counted_realloc(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct slot *slot = take_slot();
    size_t size = random_size();
    if (slot->block)
        take_back(slot->block_share);
    CHECK((slot->block = realloc(slot->block, size)));
    check_block(slot, size < slot->size ? size : slot->size);
    keep_block(slot, size, __func__, called);
}

KEEP void counted_aligned_alloc(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct slot *slot = take_slot();
    free_kept(slot);
    size_t size = 64 * (size_t)(1 + random_below(4));
    slot->block = aligned_alloc(64, size);
    CHECK((uintptr_t)slot->block % 64 == 0);
    keep_block(slot, size, __func__, called);
}

void release_kept(unsigned percent) {
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (atomic_flag_test_and_set(&slot->is_taken))
            continue;
        check_block(slot, slot->size);
        if (random_below(100) < percent) {
            close_kept(slot);
            free_kept(slot);
        }
        atomic_flag_clear(&slot->is_taken);
    }
}

/* The kernel copies descriptors and memory at different moments, so other threads may have changed
   one and not the other. The child can trust only the slot that was held across the fork. */
pid_t fork_with_kept(void) {
    struct slot *held = take_slot();
    pid_t child = fork();
    for (struct slot *slot = slots; child == 0 && slot < slots + SLOTS; slot++)
        if (slot != held)
            slot->fd = 0;
    atomic_flag_clear(&held->is_taken);
    return child;
}

/* ---- Locks ---- */

static struct shared_locks {
    struct guarded {
        pthread_mutex_t mutex;
        long entries;
        atomic_long true_entries;
    } guarded[6];
    pthread_mutex_t recursive;
    pthread_rwlock_t rwlock;
    pthread_cond_t condition;
} * shared;

static void make_mutex(pthread_mutex_t *mutex, int type, bool is_robust, bool is_shared) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, is_robust);
    pthread_mutexattr_setpshared(&attributes, is_shared);
    CHECK(pthread_mutex_init(mutex, &attributes) == 0);
}

void make_shared_locks(void) {
    CHECK((shared = calloc(1, sizeof *shared)));
    make_mutex(&shared->guarded[1].mutex, PTHREAD_MUTEX_ERRORCHECK, false, false);
    make_mutex(&shared->guarded[2].mutex, PTHREAD_MUTEX_NORMAL, true, false);
    make_mutex(&shared->guarded[3].mutex, PTHREAD_MUTEX_ADAPTIVE_NP, false, false);
    make_mutex(&shared->recursive, PTHREAD_MUTEX_RECURSIVE, false, false);
}

void check_shared_locks(void) {
    for (size_t i = 0; i < COUNT_OF(shared->guarded); i++)
        CHECK(shared->guarded[i].entries == shared->guarded[i].true_entries);
}

static void work_under(struct guarded *guarded) {
    long entries = guarded->entries;
    if (!random_below(100))
        sched_yield();
    guarded->entries = entries + 1;
    guarded->true_entries++;
}

/* Takes some in ascending order, and releases them in that order too. */
KEEP void counted_nested_locks(moment called) {
    NOTE(CALL_COUNT, 1, called);
    unsigned chosen = random_below(1 << COUNT_OF(shared->guarded)), levels = random_below(4);
    for (unsigned i = 0; i < levels; i++)
        CHECK_QUIET(pthread_mutex_lock(&shared->recursive) == 0);
    for (unsigned rest = chosen; rest; rest &= rest - 1)
        CHECK_QUIET(pthread_mutex_lock(&shared->guarded[__builtin_ctz(rest)].mutex) == 0);
    NOTE(LOCK_COUNT, levels + __builtin_popcount(chosen), called);
    for (unsigned rest = chosen; rest; rest &= rest - 1) {
        work_under(&shared->guarded[__builtin_ctz(rest)]);
        CHECK_QUIET(pthread_mutex_unlock(&shared->guarded[__builtin_ctz(rest)].mutex) == 0);
    }
    for (unsigned i = 0; i < levels; i++)
        CHECK_QUIET(pthread_mutex_unlock(&shared->recursive) == 0);
}

KEEP void counted_rwlock(moment called) {
    NOTE(CALL_COUNT, 1, called);
    CHECK((random_below(3) ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&shared->rwlock) == 0);
    NOTE(LOCK_COUNT, 1, called);
    CHECK(pthread_rwlock_unlock(&shared->rwlock) == 0);
}

KEEP void counted_try(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct guarded *guarded = &shared->guarded[random_below(COUNT_OF(shared->guarded))];
    int error = random_below(2)
                    ? pthread_mutex_trylock(&guarded->mutex)
                    : pthread_mutex_timedlock(&guarded->mutex, &(struct timespec){1, 0});
    CHECK(!error || error == EBUSY || error == ETIMEDOUT);
    if (error)
        return;
    NOTE(LOCK_COUNT, 1, called);
    work_under(guarded);
    CHECK(pthread_mutex_unlock(&guarded->mutex) == 0);
}

KEEP void counted_wait(moment called) {
    NOTE(CALL_COUNT, 1, called);
    struct guarded *guarded = &shared->guarded[0];
    CHECK(pthread_mutex_lock(&guarded->mutex) == 0);
    pthread_cond_signal(&shared->condition);
    int error =
        pthread_cond_timedwait(&shared->condition, &guarded->mutex, &(struct timespec){1, 0});
    CHECK(!error || error == ETIMEDOUT);
    NOTE(LOCK_COUNT, 2, called);
    work_under(guarded);
    CHECK(pthread_mutex_unlock(&guarded->mutex) == 0);
}

KEEP void counted_spinlock(moment called) {
    NOTE(CALL_COUNT, 1, called);
    pthread_spinlock_t lock;
    CHECK(pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE) == 0 && pthread_spin_lock(&lock) == 0);
    NOTE(LOCK_COUNT, 1, called);
    CHECK(pthread_spin_unlock(&lock) == 0 && pthread_spin_destroy(&lock) == 0);
}

/* New locks of any kind, at old ones' addresses, are taken in either order and never destroyed.
   No cycle of orders is true. */
KEEP void counted_heap_locks(moment called) {
    NOTE(CALL_COUNT, 1, called);
    pthread_mutex_t *pair = malloc(2 * sizeof *pair);
    CHECK(pair);
    NOTE(MEM_TOTAL, 2 * sizeof *pair, called);
    for (int i = 0; i < 2; i++) {
        pair[i] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        if (random_below(2))
            make_mutex(&pair[i], PTHREAD_MUTEX_NORMAL, random_below(2), random_below(2));
    }
    unsigned first = random_below(2);
    CHECK(pthread_mutex_lock(&pair[first]) == 0 && pthread_mutex_lock(&pair[!first]) == 0);
    NOTE(LOCK_COUNT, 2, called);
    CHECK(pthread_mutex_unlock(&pair[0]) == 0 && pthread_mutex_unlock(&pair[1]) == 0);
    free(pair);
}
