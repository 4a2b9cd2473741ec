/* The calls by which a program confines itself with seccomp. */
#ifndef PROFPLUG_RUNTIME_SECCOMP_H
#define PROFPLUG_RUNTIME_SECCOMP_H

#include "code/wrappers.h"

/* Makes CALL, which is syscall(SYS_seccomp, ...) or syscall(SYS_prctl, PR_SET_SECCOMP, ...). */
long pp_confine_by_syscall(struct pp_call *call);

/* Makes CALL, which is prctl(PR_SET_SECCOMP, ...). */
long pp_confine_by_prctl(struct pp_call *call);

#endif
