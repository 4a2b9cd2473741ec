/* One fault for each checker to find, in the process and again in a forked child. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
/* ThreadSanitizer remembers only four accesses to each eight bytes, so these must not share any. */
static volatile long unguarded, has_written;

KEEP void nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    CHECK(pthread_mutex_lock(outer) == 0 && pthread_mutex_lock(inner) == 0);
    CHECK(pthread_mutex_unlock(inner) == 0 && pthread_mutex_unlock(outer) == 0);
}

KEEP void lose_block(void) {
    CHECK(malloc(777));
}

/* So that no stale pointer on the stack keeps the block reachable. */
KEEP void wipe_stack(void) {
    volatile char bytes[32 << 10];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 0;
}

KEEP void *race(void *unused) {
    unguarded++;
    __atomic_store_n(&has_written, 1, __ATOMIC_RELAXED);
    return unused;
}

KEEP void commit_faults(void) {
    nest(&first, &second);
    nest(&second, &first);
    lose_block();
    wipe_stack();
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP int main(void) {
    int status;
    if (fork() == 0) {
        commit_faults();
        exit(0);
    }
    CHECK(wait(&status) > 0);
    printf("child %#x\n", status);
    fflush(stdout);

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, race, NULL) == 0);
    while (!__atomic_load_n(&has_written, __ATOMIC_RELAXED))
        sched_yield();
    unguarded++;
    CHECK(pthread_join(thread, NULL) == 0);
    commit_faults();
    return 0;
}
