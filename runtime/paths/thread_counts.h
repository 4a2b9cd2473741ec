/* THREAD_USED and THREAD_LIVE: threads started, and those that have ended but that nobody has
   joined or detached. libc keeps the stack of such a thread, so its pthread_t is not reused and can
   serve as a key. */
#ifndef PROFPLUG_RUNTIME_THREAD_COUNTS_H
#define PROFPLUG_RUNTIME_THREAD_COUNTS_H

#include "paths/tally.h"

#include <pthread.h>

/* The calling thread's tally for a thread that it starts at NODE; null while paused. */
struct pp_tally *pp_thread_tally_at(struct pp_node *node);

/* Notes a thread that has not yet ended or been joined. GAUGE is where it would count in
   THREAD_LIVE, or 0 if it never can. Only within the critical section. */
void pp_note_new_thread(pthread_t thread, pp_ref gauge);

void pp_note_thread_ended(void);

/* Makes CALL through HANDLE. It joins or detaches the thread that is its first argument, which no
   longer counts in THREAD_LIVE if the result is 0. */
long pp_claim_thread(long (*handle)(const struct pp_call *), const struct pp_call *call);

/* For `ctl reset`: no thread that exists now will count in THREAD_LIVE. */
void pp_uncount_threads(void);

#endif
