/* The order in which locks are taken, and the cycles in it. */
#ifndef PROFPLUG_RUNTIME_LOCK_ORDER_H
#define PROFPLUG_RUNTIME_LOCK_ORDER_H

#include "profplug/format.h"

/* The calling thread holds locks, and is about to wait for LOCK if it must. Cycles are looked for
   now, since the program may destroy their locks before it ends. */
void pp_check_order(struct pp_lock *lock, const struct pp_lock_use *use);

#endif
