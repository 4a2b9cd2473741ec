/* Cycles of threads that each wait, with no time limit, for a lock that the next one holds. */
#ifndef ANALYSIS_DEADLOCKS_H
#define ANALYSIS_DEADLOCKS_H

#include "model/model.h"

/* A thread's hold of a lock. */
struct holding {
    const struct thread *thread;
    const struct lock_claim *claim;
};

/* A list of cycles. Each is a list of struct holding, in which every thread waits for the next
   one's claim, and the last for the first's. A claim that is its thread's `awaited` is a writer's
   place in the queue of an rwlock. */
struct list find_deadlocks(const struct process *process);

/* Who holds each of a process's locks. */
struct map holdings_by_lock(const struct process *process);
/* A list of struct holding. */
struct list holdings_of(const struct map *by_lock, const struct lock_claim *claim);

#endif
