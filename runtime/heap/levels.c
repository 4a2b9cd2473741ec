#include "heap/levels.h"

#include "heap/history.h"
#include "paths/tally.h"

#include <sys/single_threaded.h>

/* Changes that race with a new peak may be missed by it. So one that is worth noticing is made
   under the same lock as the peak. */
enum { NEGLIGIBLE_BYTES = 1024, NEGLIGIBLE_SHIFT = 9 };

/* The header's copy shares its cache line with the level, which every thread writes. */
static PP_PER_RECORDING struct {
    _Alignas(PP_UNIT) int64_t bytes;
    bool is_locked;
} peak;

/* A signal handler that allocates must not wait for the lock that it interrupted. */
static __thread bool holds_lock;

static bool lock_peak(void) {
    if (__libc_single_threaded || holds_lock)
        return false;
    holds_lock = true;
    pp_in_order();
    for (unsigned tries = 0; __atomic_test_and_set(&peak.is_locked, __ATOMIC_ACQUIRE); tries++)
        if (tries > 16)
            pp_syscall(SYS_sched_yield);
    return true;
}

static void unlock_peak(void) {
    __atomic_clear(&peak.is_locked, __ATOMIC_RELEASE);
    holds_lock = false;
}

PP_INLINE int64_t apply(struct pp_gauge *gauge, int64_t count, int64_t bytes) {
    pp_shared_add(&gauge->count, count);
    pp_raise_level(&gauge->level, bytes);
    return pp_shared_add(&pp.header->heap.value, bytes);
}

__attribute__((noinline)) static void change_near_peak(struct pp_gauge *gauge, int64_t count,
                                                       int64_t bytes) {
    bool is_locked = lock_peak();
    if (gauge->last_peak != peak.bytes) {
        gauge->count_at_peak = gauge->count;
        gauge->value_at_peak = gauge->level.value;
        pp_publish(&gauge->last_peak, peak.bytes);
    }
    int64_t level = apply(gauge, count, bytes);
    if (level > peak.bytes)
        pp.header->heap.peak = peak.bytes = level;
    if (is_locked)
        unlock_peak();
}

__attribute__((noinline)) static void raise_peak(void) {
    bool is_locked = lock_peak();
    int64_t level = pp_load(&pp.header->heap.value);
    if (level > peak.bytes)
        pp.header->heap.peak = peak.bytes = level;
    if (is_locked)
        unlock_peak();
}

void pp_change_heap(pp_ref ref, int64_t count, int64_t bytes) {
    struct pp_gauge *gauge = pp_at(ref);
    int64_t size = bytes < 0 ? -bytes : bytes;
    pp_before_heap_change(size);
    int64_t highest = pp_load(&peak.bytes);
    if (gauge->last_peak != highest ||
        (size > NEGLIGIBLE_BYTES && size > highest >> NEGLIGIBLE_SHIFT))
        change_near_peak(gauge, count, bytes);
    else if (pp_unlikely(apply(gauge, count, bytes) > highest))
        raise_peak();
}

void pp_reset_heap_peak(void) {
    pp.header->heap.peak = peak.bytes = pp.header->heap.value;
}
