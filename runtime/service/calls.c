#include "service/calls.h"

#include "base/own_thread.h"
#include "service/thread.h"

#include <linux/sched.h>
#include <sys/prctl.h>

/* These fail in a process that has threads. */
enum { LONE_FLAGS = CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM };

static long pass_on_parked(const struct pp_call *call, bool must_park) {
    if (must_park)
        pp_park_service();
    long result = pp_pass_on(call);
    if (must_park)
        pp_unpark_service();
    return result;
}

/* The runtime's thread must not keep privileges that the program gives up, and a new thread gets
   only the caller's. libc's setuid needs no such care, since it applies to every thread. */
static bool gives_up_privileges(long option) {
    return option == PR_SET_NO_NEW_PRIVS || option == PR_CAPBSET_DROP ||
           option == PR_SET_SECUREBITS || option == PR_SET_KEEPCAPS;
}

static bool needs_parking(long number, long first) {
    switch (number) {
    case SYS_unshare:
        return first & LONE_FLAGS;
    case SYS_exit: /* the process would live on */
        return pp_is_only_thread();
    case SYS_prctl:
        return gives_up_privileges((int)first);
    case SYS_landlock_restrict_self:
    case SYS_setns:
    case SYS_capset:
    case SYS_setuid:
    case SYS_setgid:
    case SYS_setreuid:
    case SYS_setregid:
    case SYS_setresuid:
    case SYS_setresgid:
    case SYS_setgroups:
        return true;
    default:
        return false;
    }
}

long pp_call_beside_service(long number, const struct pp_call *call) {
    return pass_on_parked(call, needs_parking(number, call->arguments[0]));
}

long pp_syscall_beside_service(pp_real_function *real, long number, const long arguments[6]) {
    const long *a = arguments;
    if (!needs_parking(number, a[0]))
        return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    struct pp_call call = {.real = real, .arguments = {number, a[0], a[1], a[2], a[3], a[4]}};
    return pass_on_parked(&call, true);
}
