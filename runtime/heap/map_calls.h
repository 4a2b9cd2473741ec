/* The wrappers of mmap and its kin. */
#ifndef PROFPLUG_RUNTIME_HEAP_MAP_CALLS_H
#define PROFPLUG_RUNTIME_HEAP_MAP_CALLS_H

#include "code/wrappers.h"

/* Makes the system call NUMBER and returns true, if it is one that maps or unmaps. */
bool pp_try_mapping_syscall(long number, const struct pp_call *call, long *result);

#endif
