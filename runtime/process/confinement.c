#include "process/confinement.h"

#include "base/clock.h"
#include "base/recording.h"
#include "code/wrappers.h"
#include "cpu/sampler.h"
#include "paths/thread.h"
#include "process/seccomp.h"
#include "process/stop.h"
#include "service/calls.h"

#include <linux/sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

static bool is_other_user(long user) {
    return (uid_t)user != (uid_t)-1 && (uid_t)user != (uid_t)pp_syscall(SYS_geteuid);
}

static bool may_put_file_out_of_reach(long number, const long arguments[]) {
    switch (number) {
    case SYS_setuid:
    case SYS_setfsuid:
        return is_other_user(arguments[0]);
    case SYS_setreuid:
    case SYS_setresuid:
        return is_other_user(arguments[1]);
    case SYS_unshare:
        return arguments[0] & (CLONE_NEWNS | CLONE_NEWUSER);
    case SYS_setrlimit:
        return (int)arguments[0] == RLIMIT_FSIZE;
    case SYS_prlimit64:
        return (int)arguments[1] == RLIMIT_FSIZE && arguments[2];
    case SYS_chroot:
    case SYS_pivot_root:
    case SYS_setns:
    case SYS_capset:
    case SYS_landlock_restrict_self:
        return true;
    default:
        return false;
    }
}

/* A traced thread stops at every signal, and its tracer would take a sample's stop for the one that
   it is waiting for. So sampling ends. */
static void prepare_to_be_traced(void) {
    if (!pp_local.seat)
        return;
    pp_lose(PP_LOSS_SAMPLING, pp_local.seat->samples.has_timer);
    pp_end_sampling_thread(pp_local.seat);
}

void pp_before_confinement(long number, const long arguments[]) {
    if (!pp.tracked || pp_local.suspensions)
        return;
    if (may_put_file_out_of_reach(number, arguments) && pp_is_recorded_process())
        pp_reserve_room();
    else if (number == SYS_ptrace && (int)arguments[0] == PTRACE_TRACEME)
        prepare_to_be_traced();
    else if (number == SYS_prctl && (int)arguments[0] == PR_SET_TSC &&
             (int)arguments[1] == PR_TSC_SIGSEGV && pp_is_recorded_process())
        pp_stop_recording(PP_BLIND_NO_COUNTER, NULL);
}

long pp_after_confinement(long number, const long arguments[], long result) {
    int kinds = (int)arguments[1];
    if (number == SYS_setns && (int)result == 0 && (!kinds || (kinds & CLONE_NEWTIME)) &&
        pp.tracked && !pp_local.suspensions)
        pp_follow_time_namespace();
    return result;
}

static long confine_beside_service(long number, const struct pp_call *call) {
    pp_before_confinement(number, call->arguments);
    return pp_after_confinement(number, call->arguments, pp_call_beside_service(number, call));
}

PP_DEFINE_WRAPPER(unshare, confine_beside_service(SYS_unshare, &call))
PP_DEFINE_WRAPPER(setns, confine_beside_service(SYS_setns, &call))
PP_DEFINE_WRAPPER(ptrace, confine_beside_service(SYS_ptrace, &call))
PP_DEFINE_WRAPPER(capset, confine_beside_service(SYS_capset, &call))
PP_DEFINE_WRAPPER(prctl, (int)a == PR_SET_SECCOMP ? pp_confine_by_prctl(&call)
                                                  : confine_beside_service(SYS_prctl, &call))

/* These apply to every thread, so the runtime's own thread can stay. */
#define DEFINE_WRAPPER(name, system_call)                                                          \
    PP_DEFINE_WRAPPER(name, (pp_before_confinement(system_call, call.arguments), pp_pass_on(&call)))

DEFINE_WRAPPER(setuid, SYS_setuid)
DEFINE_WRAPPER(seteuid, SYS_setuid)
DEFINE_WRAPPER(setfsuid, SYS_setfsuid)
DEFINE_WRAPPER(setreuid, SYS_setreuid)
DEFINE_WRAPPER(setresuid, SYS_setresuid)
DEFINE_WRAPPER(chroot, SYS_chroot)
DEFINE_WRAPPER(pivot_root, SYS_pivot_root)
DEFINE_WRAPPER(setrlimit, SYS_setrlimit)
DEFINE_WRAPPER(setrlimit64, SYS_setrlimit)
DEFINE_WRAPPER(prlimit, SYS_prlimit64)
DEFINE_WRAPPER(prlimit64, SYS_prlimit64)
