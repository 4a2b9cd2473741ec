/* Cycles of threads that each wait, with no time limit, for something that the next one has. */
#ifndef ANALYSIS_DEADLOCKS_H
#define ANALYSIS_DEADLOCKS_H

#include "model/model.h"

/* What a thread has that another may wait for. */
struct holding {
    const struct thread *thread;
    /* Its hold of a recorded lock. This is NULL if the other thread waits to join it, or for an
       initialiser that it runs, or for a lock whose hold was not recorded. */
    const struct lock_claim *claim;
    const char *name;
};

/* Returns a list of cycles, each a list of struct holding. Every thread waits for the next holding,
   and the last for the first. If a claim is its thread's `awaited`, that thread is a writer queued
   for an rwlock, which keeps new readers out. */
struct list find_deadlocks(const struct model *model);

/* Builds an index of who has each thing that threads wait for. */
struct map index_holdings(const struct model *model);
/* A list of the struct holdings that stand in the way of a thread's wait. */
struct list holdings_awaited_by(const struct map *index, const struct thread *thread);

/* Whether the thread will keep waiting until another thread acts. */
bool waits_indefinitely(const struct thread *thread);

#endif
