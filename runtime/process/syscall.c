/* The wrapper of syscall(2), which can stand for calls of several other families. */
#include "code/wrappers.h"
#include "cpu/sample_signal.h"
#include "descriptors/calls.h"
#include "heap/map_calls.h"
#include "process/confinement.h"
#include "process/exec.h"
#include "process/fork.h"
#include "process/seccomp.h"
#include "process/threads.h"
#include "service/calls.h"
#include "wall/waits.h"

#include <linux/sched.h>
#include <sys/prctl.h>

static bool is_bare_fork(long number, long first, long second) {
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    if (number == SYS_clone)
        return !(first & CLONE_VM) && !second;
    const struct clone_args *arguments = (const struct clone_args *)first;
    return number == SYS_clone3 && second >= CLONE_ARGS_SIZE_VER0 &&
           pp_can_read(arguments, CLONE_ARGS_SIZE_VER0) && !(arguments->flags & CLONE_VM) &&
           !arguments->stack;
}

PP_WRAPPER long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    pp_real_function *real = pp_real[PP_CALL_syscall];
    struct pp_call call = {.arguments = {a, b, c, d, e, f}, .caller = &PP_CALLER};
    long result = 0;
    if (number != SYS_futex && pp_try_descriptor_syscall(number, &call, &result))
        return result;
    if (pp_try_mapping_syscall(number, &call, &result))
        return result;
    if (pp_counts_wall() && pp_try_waiting_syscall(number, &call, &result))
        return result;
    if (number == SYS_seccomp || (number == SYS_prctl && (int)a == PR_SET_SECCOMP))
        return pp_confine_by_syscall(
            &(struct pp_call){.real = real, .arguments = {number, a, b, c, d, e}});
    if (number == SYS_execve || number == SYS_execveat)
        return pp_pass_on_exec(
            &(struct pp_call){real, .arguments = {number, a, b, c, d, e}, call.caller},
            number == SYS_execve ? a : b);
    if (number == SYS_rt_sigaction && (int)a == PP_SAMPLE_SIGNAL &&
        pp_keep_sample_signal((const struct pp_kernel_sigaction *)b))
        return real(number, a, NULL, c, d);
    if (number == SYS_exit) /* which runs no key's destructor */
        pp_end_thread();
    pp_before_confinement(number, call.arguments);
    if (!is_bare_fork(number, a, b))
        return pp_after_confinement(number, call.arguments,
                                    pp_syscall_beside_service(real, number, call.arguments));
    pp_before_fork();
    return pp_after_bare_fork(real(number, a, b, c, d, e, f));
}
