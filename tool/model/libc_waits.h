/* Interprets a futex wait that no wrapper recorded. The libc function on the thread's stack tells
   what kind of object the futex is part of, and glibc's private fields in that object tell who
   holds it. */
#ifndef MODEL_LIBC_WAITS_H
#define MODEL_LIBC_WAITS_H

#include "model/process.h"
#include "reader/target_thread.h"

/* Makes a WAIT_FUTEX more specific; it must already have a path. Sets `holder_tid` if there is a
   holder, but leaves the caller to find that thread. */
void recognise_libc_wait(struct wait *wait, const struct target_thread *thread,
                         const struct blocked_call *call);

#endif
