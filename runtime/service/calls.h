/* Calls during which the runtime's own thread must not exist, such as unshare. It is ended before
   each, and started again afterwards. */
#ifndef PROFPLUG_RUNTIME_SERVICE_CALLS_H
#define PROFPLUG_RUNTIME_SERVICE_CALLS_H

#include "code/wrappers.h"

/* Makes system call NUMBER through libc's syscall(), which is REAL. */
long pp_syscall_beside_service(pp_real_function *real, long number, const long arguments[6]);

/* Passes on a call of the libc function that stands for the system call NUMBER. */
long pp_call_beside_service(long number, const struct pp_call *call);

#endif
