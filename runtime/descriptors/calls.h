/* Descriptor calls that are made through syscall(2), or that fork. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H

#include "code/wrappers.h"

/* If system call NUMBER concerns descriptors, makes it with CALL's arguments and returns true. */
bool pp_try_descriptor_syscall(long number, struct pp_call *call, long *result);

/* Makes CALL, in which libc forks, and then starts the runtime's thread in the child. This is
   defined in process/fork.c, against the order of the folders, because forkpty needs it too. */
long pp_fork_and_serve(const struct pp_call *call);

#endif
