/* The kernel's timers on threads' CPU clocks. Each sends the sample signal to its own thread. */
#ifndef PROFPLUG_RUNTIME_TIMERS_H
#define PROFPLUG_RUNTIME_TIMERS_H

#include "base/system.h"

/* The value that its signals carry. */
enum pp_timer_kind { PP_REPEATING_TIMER = 0x70700001, PP_SINGLE_TIMER };

/* Returns its id, or a negated errno. */
long pp_create_timer(int32_t tid, enum pp_timer_kind kind);
void pp_set_timer(int32_t timer, uint64_t first_ns, uint64_t period_ns);
void pp_delete_timer(int32_t timer);

/* Gives a PP_SINGLE_TIMER to each thread for which IS_WANTED is true. A thread that the runtime has
   not met takes a seat when that sample arrives. */
void pp_sample_threads_once(bool (*is_wanted)(int32_t tid));

#endif
