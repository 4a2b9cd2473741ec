/* CPU time by call path. Each thread has a timer on its own CPU clock. When that fires, the thread
   unwinds its stack and charges the path with all the time that it has used since the last sample.
   So totals are the kernel's, whatever the rate, and only their division is sampled. */
#ifndef PROFPLUG_RUNTIME_SAMPLER_H
#define PROFPLUG_RUNTIME_SAMPLER_H

#include "paths/thread.h"

/* The calling thread has just been seated, or is ending. */
void pp_begin_sampling_thread(struct pp_seat *seat);
void pp_end_sampling_thread(struct pp_seat *seat);

/* `cpu` is about to start: leaves out the time used so far, and starts every thread's timer. */
void pp_start_sampling(void);
void pp_stop_sampling(void);

/* Gives running timers the rate that is now set. */
void pp_adopt_sampling_rate(void);

/* Charges all the time that no sample has, so that the totals are the kernel's. */
void pp_settle_samples(void);

/* Stops the calling thread's samples until pp_resume_samples. Returns its CPU time so far, or 0 if
   it was not being sampled. */
uint64_t pp_pause_samples(void);
/* Charges NODE with the time that the thread has used since then. */
void pp_charge_pause(struct pp_node *node, uint64_t paused_at_ns);
/* As pp_pause_samples, and the runtime's own thread rests too. */
void pp_postpone_samples(void);
void pp_resume_samples(void);

#endif
