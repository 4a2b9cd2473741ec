/* What any word records: call trees with the amounts that hang off them, and threads. */
#include "paths/subsystem.h"

#include "paths/thread_counts.h"

enum { ANY_COUNTING_WORD = INT32_MAX & ~PP_WORD_CONTROL };

static const struct pp_counter_row counters[] = {
    {"THREAD_USED", "Threads started", "on", ANY_COUNTING_WORD, PP_THREADS, PP_UNIT_COUNT,
     PP_COUNTER_SUM, 0},
    {"THREAD_LIVE", "Threads ended but not joined", "on", ANY_COUNTING_WORD, PP_THREADS,
     PP_UNIT_COUNT, PP_COUNTER_LEVEL, 0},
    {0},
};

static void reset(void) {
    pp_uncount_threads();
    pp_reset_peak(&pp.header->unjoined_threads);
}

static void reset_record(void *record, enum pp_type type) {
    struct pp_problem *problem = record;
    if (type == PP_NODE) {
        PP_ZERO_FROM(struct pp_node, record, calls);
    } else if (type == PP_TALLY) {
        PP_ZERO_FROM(struct pp_tally, record, count);
    } else if (type == PP_GAUGE) {
        pp_reset_peak(&((struct pp_gauge *)record)->level);
        PP_ZERO_FROM(struct pp_gauge, record, last_peak);
    } else if (type == PP_STOPWATCH) {
        PP_ZERO_FROM(struct pp_stopwatch, record, laps);
    } else if (type == PP_PROBLEM && !pp_is_cycle(problem->kind)) {
        problem->count = 0; /* a cycle stays, since its edges do and it is found only once */
    }
}

static void begin_thread(struct pp_seat *seat) {
    pp_outdate_cache(&seat->cache);
}

static void end_thread(struct pp_seat *seat) {
    (void)seat;
    pp_note_thread_ended();
}

const struct pp_subsystem pp_paths_subsystem = {
    .counters = counters,
    .reset = reset,
    .reset_record = reset_record,
    .begin_thread = begin_thread,
    .end_thread = end_thread,
};
