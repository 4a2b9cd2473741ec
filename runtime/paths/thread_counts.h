/* THREAD_USED and THREAD_LIVE: threads started, and those that have ended but that nobody has
   joined or detached. libc keeps the stack of such a one, so its pthread_t stays its own. */
#ifndef PROFPLUG_RUNTIME_THREAD_COUNTS_H
#define PROFPLUG_RUNTIME_THREAD_COUNTS_H

#include "paths/tally.h"

#include <pthread.h>

/* The calling thread's tally for a thread that it starts at NODE; null while paused. */
struct pp_tally *pp_thread_tally_at(struct pp_node *node);

/* THREAD is new, and nothing has happened to it yet. GAUGE is 0 unless it can come to count in
   THREAD_LIVE. Within the critical section. */
void pp_note_new_thread(pthread_t thread, pp_ref gauge);

void pp_note_thread_ended(void);

/* Makes a call that joins or detaches the thread that is its first argument, and gives 0 if so. */
long pp_claim_thread(long (*handle)(const struct pp_call *), const struct pp_call *call);

/* For a reset. */
void pp_uncount_threads(void);

#endif
