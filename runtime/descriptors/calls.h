/* Descriptors made and closed through syscall(2). */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H

#include "code/wrappers.h"

/* If system call NUMBER concerns descriptors, makes it with CALL's arguments and returns true. */
bool pp_try_descriptor_syscall(long number, struct pp_call *call, long *result);

#endif
