/* The recording's clock: the processor's counter where that is steady, else CLOCK_MONOTONIC. */
#ifndef PROFPLUG_RUNTIME_CLOCK_H
#define PROFPLUG_RUNTIME_CLOCK_H

#include "base/recording.h"

#include <time.h>

PP_KEEPS_REGISTERS uint64_t pp_monotonic_ns(void);

PP_INLINE pp_ticks pp_now(void) {
    return pp_unlikely(pp.uses_monotonic_clock) ? pp_monotonic_ns() : pp_read_counter();
}

enum { PP_TINY_FUNCTION_NS = 500 }; /* pp.throttle_ticks */

/* A constant number of microseconds in ticks, roughly and with no division. */
PP_INLINE pp_ticks pp_microseconds(unsigned count) {
    return pp.throttle_ticks * count * (1000 / PP_TINY_FUNCTION_NS);
}

/* Chooses the clock and takes a first reading. It is called first, so that the rest of start-up
   serves as the interval that calibrates the clock, and nothing has to sleep. A forked child keeps
   its parent's readings. */
void pp_start_clock(void);

/* Puts the clock's readings and the probes' cost in a new recording's header. */
void pp_describe_clock(void);

/* Ends start-up's calibration. A later change of rate would change times that have been
   reported. */
void pp_fix_clock_rate(void);

/* The process has just entered what may be another time namespace. */
void pp_follow_time_namespace(void);

/* Stores a new pair of readings if the last is old. From the latest pair a reader learns when the
   process was last alive, and how to line up recordings from several hosts. */
void pp_refine_clock(bool even_if_recent);

/* The kernel measures a thread's run time exactly. It tells user time from system time only by
   where each of its ticks finds the thread. */
enum pp_cpu_clock { PP_ALL_TICKS, PP_USER_TICKS, PP_RUN_TIME };

/* The kernel's id for a clock of one of the process's threads, or of the caller for 0. */
PP_INLINE int32_t pp_thread_clock(int32_t tid, enum pp_cpu_clock clock) {
    enum { ID_SHIFT = 3, OF_THREAD = 4 };
    return (int32_t)(~(uint32_t)tid << ID_SHIFT | OF_THREAD | clock);
}

/* Reads that clock. Returns 0 if the thread is gone. */
uint64_t pp_thread_cpu_ns(int32_t tid, enum pp_cpu_clock clock);
uint64_t pp_process_cpu_ns(void);

enum { PP_NS_PER_SECOND = 1000000000 };

PP_INLINE struct timespec pp_timespec_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / PP_NS_PER_SECOND), (long)(ns % PP_NS_PER_SECOND)};
}

/* How long ago DEADLINE passed, on whichever clock it is. */
uint64_t pp_ns_since_deadline(const struct timespec *deadline);

uint64_t pp_ticks_to_ns(pp_ticks ticks);
pp_ticks pp_ns_to_ticks(uint64_t ns);

#endif
