/* A call that ends in a jump to another function goes on until that one returns. So `slow` needs
   probes in the functions that a chosen one jumps to, and in those that they jump to. */
#ifndef PROFPLUG_RUNTIME_PROBED_TAIL_CALLS_H
#define PROFPLUG_RUNTIME_PROBED_TAIL_CALLS_H

#include "code/modules.h"

/* Adds to `wanted_for` of MODULE's functions, and describes those that `slow` has chosen in the
   recording. Within the critical section. */
void pp_plan_slow_calls(struct pp_loaded_module *module);

#endif
