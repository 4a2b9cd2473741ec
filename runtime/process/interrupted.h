/* A fork in a signal handler that has interrupted the runtime. The child may return there, to code
   that holds pointers into its parent's recording. So it gets a private copy of that, and records
   nothing. */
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
