/* `cpu`: samples of the running threads. */
#include "paths/subsystem.h"

#include "cpu/sampler.h"

static const struct pp_counter_row counters[] = {
    {"CPU_SYSTEM", "CPU time in the kernel", "cpu", PP_WORD_CPU, PP_SYSTEM_TIME,
     PP_UNIT_NANOSECONDS, PP_COUNTER_SUM, 0},
    {0},
};

/* `wall` gets its running time from the samples. So the time used before it starts is charged
   first, and stays out of it. */
static void prepare(uint32_t coming) {
    if (coming & PP_WORD_WALL)
        pp_settle_samples();
}

static void start(uint32_t coming) {
    if (coming & PP_WORD_CPU)
        pp_start_sampling();
}

static void stop(uint32_t going) {
    if (going & PP_WORD_CPU)
        pp_stop_sampling();
    else if (going & PP_WORD_WALL)
        pp_settle_samples();
}

static void begin_recording(void) {
    start(pp.counting);
}

const struct pp_subsystem pp_cpu_subsystem = {
    .counters = counters,
    .begin_recording = begin_recording,
    .prepare = prepare,
    .start = start,
    .stop = stop,
    .begin_thread = pp_begin_sampling_thread,
    .end_thread = pp_end_sampling_thread,
    .end_recording = pp_stop_sampling,
};
