/* The recording's clock: the processor's counter where that is steady, else CLOCK_MONOTONIC. */
#ifndef PROFPLUG_RUNTIME_CLOCK_H
#define PROFPLUG_RUNTIME_CLOCK_H

#include "base/recording.h"

PP_KEEPS_REGISTERS uint64_t pp_monotonic_ns(void);

PP_INLINE pp_ticks pp_now(void) {
    return pp_unlikely(pp.uses_monotonic_clock) ? pp_monotonic_ns() : pp_read_counter();
}

/* Chooses the clock and reads it. Called first, so that start-up's own work is the interval that
   calibrates it and nothing has to wait. A forked child carries on with its parent's readings. */
void pp_start_clock(void);

/* Puts the clock's readings and the probes' cost in a new recording's header. */
void pp_describe_clock(void);

/* Stores a new pair of readings if the last is old. Each makes the calibration finer. */
void pp_refine_clock(bool even_if_recent);

/* The CPU time of one of the process's threads, or of the caller for 0; 0 if it is gone. */
uint64_t pp_thread_cpu_ns(int32_t tid);
uint64_t pp_process_cpu_ns(void);

uint64_t pp_ticks_to_ns(pp_ticks ticks);

#endif
