/* Unlocks and destroys that may be mistakes. What glibc's own fields in the lock say decides, since
   the lock may have been taken before recording began, or by code that the runtime does not see. */
#ifndef PROFPLUG_RUNTIME_MISUSE_H
#define PROFPLUG_RUNTIME_MISUSE_H

#include "locks/table.h"

/* The thread is about to release a lock that is not on its list. */
void pp_check_unlisted_unlock(void *address, enum pp_lock_family family,
                              const struct pp_caller *caller);

/* The thread is about to destroy a lock. Returns whether it reported that as a problem. */
bool pp_check_destroy(void *address, enum pp_lock_family family, const struct pp_caller *caller);

void pp_report_misuse(enum pp_problem_kind kind, void *address, enum pp_lock_family family,
                      const struct pp_caller *caller);

#endif
