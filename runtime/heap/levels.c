#include "heap/levels.h"

PP_PER_RECORDING struct pp_heap_peak pp_heap_peak;

/* A signal handler that allocates must not wait for the lock that it interrupted. */
static __thread bool holds_lock;

static bool lock_peak(void) {
    if (__libc_single_threaded || holds_lock)
        return false;
    holds_lock = true;
    pp_in_order();
    if (pp_take_spin_lock(&pp_heap_peak.lock))
        return true;
    return holds_lock = false;
}

static void unlock_peak(void) {
    pp_free_spin_lock(&pp_heap_peak.lock);
    holds_lock = false;
}

void pp_change_heap_near_peak(struct pp_gauge *gauge, int64_t count, int64_t bytes) {
    bool is_locked = lock_peak();
    if (gauge->last_peak != pp_heap_peak.bytes) {
        gauge->count_at_peak = gauge->count;
        gauge->value_at_peak = gauge->level.value;
        pp_publish(&gauge->last_peak, pp_heap_peak.bytes);
    }
    int64_t level = pp_apply_heap_change(gauge, count, bytes);
    if (level > pp_heap_peak.bytes)
        pp.header->heap.peak = pp_heap_peak.bytes = level;
    if (is_locked)
        unlock_peak();
}

void pp_raise_heap_peak(void) {
    bool is_locked = lock_peak();
    int64_t level = pp_load(&pp.header->heap.value);
    if (level > pp_heap_peak.bytes)
        pp.header->heap.peak = pp_heap_peak.bytes = level;
    if (is_locked)
        unlock_peak();
}

void pp_reset_heap_peak(void) {
    pp.header->heap.peak = pp_heap_peak.bytes = pp.header->heap.value;
}
