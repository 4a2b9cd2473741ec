/* Where no wrapper has seen a wait, the function of libc that the thread is in says what the futex
   belongs to, and glibc's own fields in that object say who has it. */
#ifndef MODEL_LIBC_WAITS_H
#define MODEL_LIBC_WAITS_H

#include "model/process.h"
#include "reader/examined.h"

/* Refines a WAIT_FUTEX that has its path. Its `holder_tid` is set where there is one, and the
   caller looks that thread up. */
void recognise_libc_wait(struct wait *wait, const struct examined *thread,
                         const struct blocked_call *call);

#endif
