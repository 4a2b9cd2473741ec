/* When several signals interrupt a system call, SA_RESTART of the first handler decides whether the
   call starts again. A sample that falls due in the call is handled first, but the program's own
   signal must be the one that decides. */
#ifndef PROFPLUG_RUNTIME_CPU_RESTARTS_H
#define PROFPLUG_RUNTIME_CPU_RESTARTS_H

#include "base/system.h"

/* For the sample's handler. Has the call fail with EINTR, if the program's own signal asks that. */
void pp_undo_wrong_restart(ucontext_t *context);

/* The same where CONTEXT is known to be at a call that was waiting. MAY_RESTART is false for one,
   such as poll, that any handler ends. */
void pp_end_call_if_signalled(ucontext_t *context, bool may_restart);

#endif
