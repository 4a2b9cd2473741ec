/* Descriptor calls that are made through syscall(2), or that fork. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_CALLS_H

#include "code/wrappers.h"

/* If system call NUMBER concerns descriptors, makes it with CALL's arguments and returns true. */
bool pp_try_descriptor_syscall(long number, struct pp_call *call, long *result);

/* Records that forkpty has given the parent FD, or that it failed if FD is negative. */
void pp_note_pty(const struct pp_call *call, int fd);

#endif
