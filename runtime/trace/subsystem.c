/* `trace`: each thread's timeline. A reset leaves it alone. */
#include "paths/subsystem.h"

#include "trace/trace.h"

static void prepare(uint32_t coming) {
    if (coming & (PP_WORD_TRACE | PP_WORD_TRACE_CALLS))
        pp_trace_restart();
}

static void begin_thread(struct pp_seat *seat) {
    (void)seat;
    pp_local.trace = (struct pp_trace_writer){0};
}

static void end_thread(struct pp_seat *seat) {
    (void)seat;
    pp_trace_keep_name();
}

const struct pp_subsystem pp_trace_subsystem = {
    .prepare = prepare,
    .begin_thread = begin_thread,
    .end_thread = end_thread,
};
