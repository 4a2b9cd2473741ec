/* The locks that a forked child still holds. It sees its parent's later writes to the old
   recording, so they are copied out before the fork. */
#ifndef PROFPLUG_RUNTIME_INHERITED_LOCKS_H
#define PROFPLUG_RUNTIME_INHERITED_LOCKS_H

#include <stdbool.h>

void pp_copy_held_locks(void);

/* Frees the copy. With HOLDS_AGAIN its locks are first listed as the calling thread's. */
void pp_end_copy_of_held_locks(bool holds_again);

#endif
