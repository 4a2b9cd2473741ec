/* The program's own functions that only take or release a lock for their callers. */
#ifndef MODEL_LOCK_WRAPPERS_H
#define MODEL_LOCK_WRAPPERS_H

#include "model/paths.h"

struct resolver;

/* Finds those that return with the lock still held, and those that then release it. It must come
   before any lock is named or placed. */
void find_lock_wrappers(struct resolver *resolver);

/* Whether it was found so, or else its name leaves no doubt. */
bool is_lock_wrapper(const struct frame *frame);

#endif
