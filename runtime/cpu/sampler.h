/* CPU time by call path. The kernel keeps each thread's time exactly; the service thread looks at
   where the thread is from time to time, and charges that path with what was used since. */
#ifndef PROFPLUG_RUNTIME_SAMPLER_H
#define PROFPLUG_RUNTIME_SAMPLER_H

#include "paths/thread.h"

/* For the service thread. Returns the nanoseconds until it should be called again. MAY_OPEN says
   that a descriptor would not be one of the program's. */
uint64_t pp_take_samples(bool may_open);

/* The calling thread has just been seated, or is ending. */
void pp_begin_sampling_thread(struct pp_seat *seat);
void pp_end_sampling_thread(struct pp_seat *seat);

/* Leaves out the CPU time used so far. */
void pp_restart_sampling(void);

/* Charges all the time that no sample has, so that the totals are the kernel's. */
void pp_settle_samples(void);

/* Charges each thread's time since its last probe. For when `time` has just been stopped. */
void pp_settle_timing(pp_ticks now);

/* While any thread is in dlclose, the records in modules are not read. CHANGE is 1 or -1. */
void pp_note_unloading(int change);

#endif
