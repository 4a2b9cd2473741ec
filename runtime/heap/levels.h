/* MEM_LIVE as it changes, and what each path held at its peak.

   Nothing is copied at a new peak. A gauge that has not changed since then still shows what it
   held, and one that is about to change first puts that aside. */
#ifndef PROFPLUG_RUNTIME_HEAP_LEVELS_H
#define PROFPLUG_RUNTIME_HEAP_LEVELS_H

#include "base/spin_lock.h"
#include "heap/history.h"
#include "paths/tally.h"

#include <sys/single_threaded.h>

/* The header's copy shares its cache line with the level, which every thread writes. */
extern struct pp_heap_peak {
    _Alignas(PP_UNIT) int64_t bytes;
    pp_spin_lock lock;
} pp_heap_peak __attribute__((visibility("hidden")));

void pp_change_heap_near_peak(struct pp_gauge *gauge, int64_t count, int64_t bytes);
void pp_raise_heap_peak(void);

/* Returns the level of the whole heap. */
PP_INLINE int64_t pp_apply_heap_change(struct pp_gauge *gauge, int64_t count, int64_t bytes) {
    if (!__libc_single_threaded) {
        pp_shared_add(&gauge->count, count);
        pp_raise_level(&gauge->level, bytes);
        return pp_shared_add(&pp.header->heap.value, bytes);
    }
    pp_own_add((uint64_t *)&gauge->count, (uint64_t)count);
    pp_own_add((uint64_t *)&gauge->level.value, (uint64_t)bytes);
    pp_own_add((uint64_t *)&pp.header->heap.value, (uint64_t)bytes);
    if (gauge->level.value > gauge->level.peak)
        gauge->level.peak = gauge->level.value;
    return pp.header->heap.value;
}

/* The path of the gauge REF gains COUNT blocks of BYTES in all, or with a SIGN of -1 loses them. A
   new peak may miss a change that races with it, so one worth noticing takes the peak's lock. */
PP_INLINE void pp_change_heap(pp_ref ref, int sign, int64_t count, int64_t bytes) {
    enum { NEGLIGIBLE_BYTES = 1024, NEGLIGIBLE_SHIFT = 9 };
    struct pp_gauge *gauge = pp_at(ref);
    pp_before_heap_change(bytes);
    int64_t peak = pp_load(&pp_heap_peak.bytes);
    if (gauge->last_peak != peak || (bytes > NEGLIGIBLE_BYTES && bytes > peak >> NEGLIGIBLE_SHIFT))
        pp_change_heap_near_peak(gauge, sign * count, sign * bytes);
    else if (pp_apply_heap_change(gauge, sign * count, sign * bytes) > peak && sign > 0)
        pp_raise_heap_peak();
}

/* The present level becomes the peak. */
void pp_reset_heap_peak(void);

#endif
