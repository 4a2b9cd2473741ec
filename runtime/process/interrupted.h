/* A fork by a signal handler that has interrupted the runtime. The child may return to runtime code
   that holds pointers into the parent's recording. So the child gets a private copy of that
   recording, and records nothing. */
#ifndef PROFPLUG_RUNTIME_INTERRUPTED_H
#define PROFPLUG_RUNTIME_INTERRUPTED_H

#include <stdbool.h>

/* Before any fork by a seated thread. */
void pp_prepare_if_interrupted(void);
/* In the child. Returns false, having done nothing, after a fork of any other kind. */
bool pp_carry_on_unrecorded(void);
/* In the parent. */
void pp_end_interrupted_fork(void);

#endif
