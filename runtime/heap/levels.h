/* MEM_LIVE as it changes, and what each path held at its peak.

   Nothing is copied at a new peak. A gauge that has not changed since then still shows what it
   held, and one that is about to change first puts that aside.

   Gauges are shared by all threads, so a busy one gathers its small changes in a batch of its own.
   It does so only while they cannot make a new peak, as far as it knows. */
#ifndef PROFPLUG_RUNTIME_HEAP_LEVELS_H
#define PROFPLUG_RUNTIME_HEAP_LEVELS_H

#include "paths/thread.h"

/* The general form of pp_change_heap. */
void pp_change_heap_now(pp_ref gauge, int64_t count, int64_t bytes);

PP_INLINE struct pp_heap_change *pp_slot_for(struct pp_heap_batch *batch, pp_ref gauge) {
    return &batch->slots[gauge % PP_HEAP_BATCH_SLOTS];
}

/* The path of GAUGE gains COUNT blocks of BYTES in all, or with a SIGN of -1 loses them. */
PP_INLINE void pp_change_heap(pp_ref gauge, int sign, int64_t count, int64_t bytes) {
    struct pp_heap_batch *batch = pp_local.heap_batch;
    if (pp_likely(batch)) {
        pp_local.heap_batch = NULL; /* so that a signal handler leaves it alone */
        pp_in_order();
        struct pp_heap_change *slot = pp_slot_for(batch, gauge);
        int64_t own = slot->bytes + sign * bytes, all = batch->bytes + sign * bytes;
        bool fits = sign > 0 ? own <= slot->room && all <= batch->room
                             : own >= pp_local.batch_floor && all >= pp_local.batch_floor;
        if (pp_likely(slot->gauge == gauge && fits)) {
            slot->count += (int32_t)(sign * count);
            slot->bytes = (int32_t)own;
            batch->bytes = (int32_t)all;
            pp_in_order();
            pp_local.heap_batch = batch;
            return;
        }
        pp_local.heap_batch = batch;
    }
    pp_change_heap_now(gauge, sign * count, sign * bytes);
}

/* The calling thread is ending. This empties its batch, for the next thread that takes its seat. */
void pp_end_heap_thread(void);

/* For when no block is live. */
void pp_reset_heap_peak(void);

#endif
