/* Cycles of threads that each wait, with no time limit, for something that the next one has. */
#ifndef ANALYSIS_DEADLOCKS_H
#define ANALYSIS_DEADLOCKS_H

#include "model/model.h"

/* What a thread has that another may wait for. */
struct holding {
    const struct thread *thread;
    /* Its hold of a recorded lock. NULL for its own end, an initialiser that it runs, and a lock
       that is only known to be its. */
    const struct lock_claim *claim;
    const char *name;
};

/* A list of cycles. Each is a list of struct holding, in which every thread waits for the next
   one's, and the last for the first's. A claim that is its thread's `awaited` is a writer's place
   in the queue of an rwlock. */
struct list find_deadlocks(const struct model *model);

/* Who has each of the things that threads wait for. */
struct map index_holdings(const struct model *model);
/* A list of the struct holdings that stand in the way of a thread's wait. */
struct list holdings_awaited_by(const struct map *index, const struct thread *thread);

/* Whether the thread's wait is one that goes on until another thread acts. */
bool waits_for_good(const struct thread *thread);

#endif
