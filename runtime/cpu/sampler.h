/* CPU time by call path. The kernel keeps each thread's time exactly; the service thread looks at
   where the thread is from time to time, and charges that path with what was used since. */
#ifndef PROFPLUG_RUNTIME_SAMPLER_H
#define PROFPLUG_RUNTIME_SAMPLER_H

#include "paths/tree.h"

struct pp_seat;

/* The sampler's part of a seat. */
struct pp_samples {
    struct pp_tree tree;  /* a second one for the thread, which never writes it while it runs */
    struct pp_node *last; /* where the thread was last found running */
    int32_t tid;          /* 0 once it has ended */
    uint64_t charged_ns, seen_ns;   /* readings of its CPU clock */
    uint64_t seen_at_ns, ran_at_ns; /* of the last visit, and the last that found it had run */
    uint64_t preemptions;
    bool is_listed_busy;
    struct pp_seat *next_busy;
};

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
