/* Work for the light words. */
#include "../scenarios.h"

static pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t audit_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;

KEEP void *audit(void *unused) {
    pthread_mutex_lock(&audit_lock);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&accounts_lock);
    return unused;
}

/* Both first locks are taken with no wait. */
SCENARIO(deadlock) {
    pthread_barrier_init(&both_hold, NULL, 2);
    start_thread(audit, NULL);
    pthread_mutex_lock(&accounts_lock);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&audit_lock);
}

static void *volatile kept;

#define ALLOCATOR(name, size, is_freed)                                                            \
    KEEP void name(void) {                                                                         \
        for (long i = 0; i < (64 << 20) / (size); i++) {                                           \
            kept = malloc(size);                                                                   \
            free((is_freed) ? kept : NULL);                                                        \
        }                                                                                          \
    }
ALLOCATOR(tiny_blocks, 16, 1)
ALLOCATOR(blocks_like_the_period, 16 << 10, 1)
ALLOCATOR(huge_blocks, 1 << 20, 1)
ALLOCATOR(kept_blocks, 1 << 10, 0)

/* Each takes 64 MiB in all. */
SCENARIO(allocate) {
    tiny_blocks();
    blocks_like_the_period();
    huge_blocks();
    kept_blocks();
}
