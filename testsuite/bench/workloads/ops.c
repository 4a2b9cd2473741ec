/* Usage: ops KIND COUNT [DEPTH]. Prints the best nanoseconds per operation over seven rounds,
   which run under DEPTH frames of recursion.
   KIND: call, clock, lock, lock-floor (a lock with two clock reads), fd, mem; and own-lock, own-mem
   and own-handle, which ops.track declares. x86-64 only. */
#include "best_time.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <x86intrin.h>

/* Clang, which builds this for XRay, has no noipa. It assumes nothing about a weak function. */
#ifdef __clang__
#define OPAQUE __attribute__((noinline, weak))
#else
#define OPAQUE __attribute__((noipa))
#endif

static pthread_mutex_t locks[64];
static void *blocks[1024];
static volatile unsigned long long sink;

OPAQUE long leaf_a(long x) {
    return x * 3 + 1;
}

OPAQUE long leaf_b(long x) {
    return x ^ (x >> 3);
}

OPAQUE long leaf_c(long x) {
    return x + 7;
}

OPAQUE void four_calls(long i) {
    sink = leaf_a(i) + leaf_b(i) + leaf_c(i);
}

OPAQUE void four_clocks(long i) {
    sink = __rdtsc();
    sink = __rdtsc();
    sink = __rdtsc();
    sink = __rdtsc() + i;
}

OPAQUE void lock_unlock(long i) {
    pthread_mutex_lock(&locks[i & 63]);
    pthread_mutex_unlock(&locks[i & 63]);
    sink = i;
}

OPAQUE void lock_floor(long i) {
    (void)pthread_mutex_trylock(&locks[i & 63]);
    sink = __rdtsc();
    sink = __rdtsc();
    pthread_mutex_unlock(&locks[i & 63]);
    sink = i;
}

OPAQUE void open_close(long i) {
    close(open("/dev/null", O_RDONLY));
    sink = i;
}

OPAQUE void free_malloc(long i) {
    free(blocks[i & 1023]);
    blocks[i & 1023] = malloc(16 + (i * 7 & 255));
}

OPAQUE void own_lock(void *lock) {
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE))
        continue;
}

OPAQUE void own_unlock(void *lock) {
    __atomic_clear(lock, __ATOMIC_RELEASE);
}

OPAQUE void own_lock_unlock(long i) {
    static char own_locks[64];
    own_lock(&own_locks[i & 63]);
    own_unlock(&own_locks[i & 63]);
    sink = i;
}

OPAQUE void *own_alloc(long slot, size_t size) {
    static char arena[1024][272];
    return size <= sizeof *arena ? arena[slot] : NULL;
}

OPAQUE void own_free(void *block) {
    sink = (size_t)block;
}

OPAQUE void own_free_alloc(long i) {
    own_free(blocks[i & 1023]);
    blocks[i & 1023] = own_alloc(i & 1023, 16 + (i * 7 & 255));
}

OPAQUE long take_ticket(long i) {
    return i & 63;
}

OPAQUE void return_ticket(long ticket) {
    sink = ticket;
}

OPAQUE void take_return(long i) {
    return_ticket(take_ticket(i));
    sink = i;
}

static const struct kind {
    const char *name;
    void (*run)(long);
    int per_run;
} kinds[] = {
    {"call", four_calls, 4},
    {"clock", four_clocks, 4},
    {"lock", lock_unlock, 1},
    {"lock-floor", lock_floor, 1},
    {"fd", open_close, 1},
    {"mem", free_malloc, 1},
    {"own-lock", own_lock_unlock, 1},
    {"own-mem", own_free_alloc, 1},
    {"own-handle", take_return, 1},
};
static const struct kind *chosen;

static void run_round(long count) {
    void (*run)(long) = chosen->run;
    for (long i = 0, runs = count / chosen->per_run; i < runs; i++)
        run(i);
}

OPAQUE void measure_at(long depth, long count) {
    if (depth > 0)
        measure_at(depth - 1, count);
    else
        print_best_time(run_round, count);
    sink = depth;
}

static void *idle(void *unused) {
    return unused;
}

int main(int argc, char **argv) {
    /* glibc skips atomic operations until a second thread has existed. */
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);

    for (chosen = kinds; argc >= 3 && chosen < kinds + sizeof kinds / sizeof *kinds; chosen++) {
        if (strcmp(argv[1], chosen->name) == 0) {
            measure_at(argc > 3 ? strtol(argv[3], NULL, 10) : 0, strtol(argv[2], NULL, 10));
            return 0;
        }
    }
    fputs("usage: ops call|clock|lock|lock-floor|fd|mem|own-{lock,mem,handle} COUNT [DEPTH]\n",
          stderr);
    return 2;
}
