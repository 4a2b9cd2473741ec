/* Turns a copy of a running process's recording into a snapshot. The runtime does so, and so does
   the command for a process that may no longer write files. */
#ifndef PROFPLUG_SNAPSHOT_H
#define PROFPLUG_SNAPSHOT_H

#include <profplug/format.h>

enum { PP_LONGEST_REASON = 1000, PP_REASON_SIZE = 1024 /* of its record */ };

/* Keeps a wait only if it lasted throughout the copying. Any other may not match the held locks in
   the copy, and the two together could look like a deadlock. */
static inline void pp_check_copied_wait(struct pp_thread *copy, const struct pp_thread *live,
                                        pp_ticks began) {
    if (copy->wait.since >= began || live->wait.since != copy->wait.since ||
        live->awaited != copy->awaited) {
        copy->awaited = 0;
        copy->wait.is_timed = true;
    }
}

static inline void pp_add_copied_level(struct pp_level *sum, const struct pp_level *level) {
    sum->value += level->value;
    sum->peak = sum->value > sum->peak ? sum->value : sum->peak;
}

/* The first step, for the header. A string record with the reason follows the SIZE bytes that were
   copied. */
static inline void pp_mark_as_snapshot(struct pp_header *header, size_t size, pp_ticks now) {
    header->descriptors.value = header->heap.value = 0;
    header->state = PP_SNAPSHOT;
    header->used = size + PP_REASON_SIZE;
    header->reason = (pp_ref)(size / PP_UNIT);
    header->mailbox = 0;
    header->ended = now;
}

/* The second step, for each record. LIVE is the original, and BEGAN is when the copying began. */
static inline void pp_reconcile_copy(struct pp_header *header, void *copy, const void *live,
                                     pp_ticks began) {
    const struct pp_gauge *gauge = copy;
    struct pp_trace_block *block = copy;
    const struct pp_record *record = copy;
    if (record->type == PP_THREAD)
        pp_check_copied_wait(copy, live, began);
    else if (record->type == PP_GAUGE &&
             (gauge->resource == PP_HEAP || gauge->resource == PP_DESCRIPTORS))
        pp_add_copied_level(gauge->resource == PP_HEAP ? &header->heap : &header->descriptors,
                            &gauge->level);
    else if (record->type == PP_TRACE_BLOCK &&
             block->sequence != ((const struct pp_trace_block *)live)->sequence)
        block->sequence = 0;
}

#endif
