/* `slow`: the length of every call of the chosen functions and regions, and for the slowest few
   what happened inside them. Only a call that proves slow costs more than two readings of the
   clock. */
#ifndef PROFPLUG_RUNTIME_SLOW_H
#define PROFPLUG_RUNTIME_SLOW_H

#include "wall/ledger.h"

enum { PP_MOST_OPEN_REGIONS = 32 };

struct pp_slow_thread {
    uint32_t event_count, region_count;
    struct pp_slow_event events[PP_RECENT_EVENTS]; /* a ring */
    struct pp_open_region {
        struct pp_slow_times *times;
        pp_ref name;
        uint32_t inner_count; /* of open regions of the same name within it */
        pp_ticks began;
    } regions[PP_MOST_OPEN_REGIONS];
};

PP_INLINE bool pp_counts_slow(void) {
    return pp.counting & PP_WORD_SLOW;
}

/* The record of a chosen function, or of a region's name. Null if there is no room. */
struct pp_slow_subject *pp_slow_subject_for(uint32_t function, pp_ref region);

/* Which of `slow`'s globs some region has matched, as pp_matching_globs gives them. */
uint64_t pp_globs_of_slow_regions(void);

/* The calling thread's histogram for that function or region. Null if there is no room. */
struct pp_slow_times *pp_slow_times_for(uint32_t function, pp_ref region);

PP_INLINE struct pp_slow_times *pp_known_slow_times(uint32_t function) {
    return pp_table_get(pp_local.seat->tree.index.table, pp_key(PP_INDEX_SLOW, function, 0));
}

PP_KEEPS_REGISTERS void pp_keep_if_slowest(struct pp_slow_times *times, pp_ticks began,
                                           pp_ticks now);

PP_INLINE void pp_measure_call(struct pp_slow_times *times, pp_ticks began, pp_ticks now) {
    pp_ticks lasted = now > began ? now - began : 0;
    times->buckets[pp_bucket_of(lasted)]++;
    times->total += lasted;
    if (pp_unlikely(lasted > times->longest))
        times->longest = lasted;
    if (pp_unlikely(lasted >= times->worth_keeping))
        pp_keep_if_slowest(times, began, now);
}

/* The calling thread's own events and regions. NAME is a string. */
void pp_note_event_for_slow(enum pp_event kind, uint64_t label, const void *data, size_t count);
void pp_begin_slow_region(pp_ref name);
void pp_end_slow_region(pp_ref name);

/* For the runtime's own thread: a sentence about a call that should set off a dump, or null. */
const char *pp_take_slow_dump_reason(void);

#endif
