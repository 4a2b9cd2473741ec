/* A lock wrapper is a function of the program's that only takes or releases a lock for its caller.
   Reports pass over it and name the caller's line. */
#ifndef MODEL_LOCK_WRAPPERS_H
#define MODEL_LOCK_WRAPPERS_H

#include "model/paths.h"

struct resolver;

/* Marks the functions that return with the lock still held, and those that then release it. This
   must run before any lock is named, since names depend on it. */
void find_lock_wrappers(struct resolver *resolver);

/* Whether the frame's function was marked as a wrapper, or has a name that clearly is one's. */
bool is_lock_wrapper(const struct frame *frame);

#endif
