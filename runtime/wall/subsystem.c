/* `wall`: each thread's elapsed time, by path and cause. */
#include "paths/subsystem.h"

#include "wall/ledger.h"

static void begin_recording(void) {
    pp.header->wall_since = pp.header->start.ticks;
}

static void start(uint32_t coming) {
    if (coming & PP_WORD_WALL)
        pp_start_wall();
}

static void stop(uint32_t going) {
    if (going & PP_WORD_WALL)
        pp_stop_wall();
}

static void reset_record(void *record, enum pp_type type) {
    struct pp_wall_time *time = record;
    if (type == PP_WALL_TIME)
        time->count = time->ns = 0;
    else if (type == PP_THREAD)
        ((struct pp_thread *)record)->run_queue_ns = 0;
}

const struct pp_subsystem pp_wall_subsystem = {
    .begin_recording = begin_recording,
    .start = start,
    .stop = stop,
    .reset_record = reset_record,
    .begin_thread = pp_begin_wall_thread,
    .end_thread = pp_end_wall_thread,
    .end_recording = pp_stop_wall,
};
