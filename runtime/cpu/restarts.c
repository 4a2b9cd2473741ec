#include "cpu/restarts.h"

#include "cpu/sample_signal.h"
#include "wall/details.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>

/* To restart a call, the kernel moves the thread back to its instruction. */
#ifdef __x86_64__
enum { NUMBER_REGISTER = 0, FIRST_REGISTER = 5, SECOND_REGISTER = 4, CALL_SIZE = 2 };

/* The instruction has left the address after itself in rcx. */
static bool is_at_restart(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP] + CALL_SIZE;
}

static void end_call(ucontext_t *context, long result) {
    context->uc_mcontext.gregs[REG_RAX] = result;
    context->uc_mcontext.gregs[REG_RIP] += CALL_SIZE;
}
#else
enum { NUMBER_REGISTER = 8, FIRST_REGISTER = 0, SECOND_REGISTER = 1, CALL_SIZE = 4 };

static bool is_at_restart(const ucontext_t *context) {
    uintptr_t pc = context->uc_mcontext.pc;
    return pp_is_readable(pc & ~7UL) && *(const uint32_t *)pc == 0xd4000001; /* svc 0 */
}

static void end_call(ucontext_t *context, long result) {
    context->uc_mcontext.regs[0] = (uint64_t)result;
    context->uc_mcontext.pc += CALL_SIZE;
}
#endif

/* Whether the first of the program's handlers that is about to run wants the call to fail with
   EINTR. The kernel delivers the lowest pending signal first. */
static bool next_handler_wants_eintr(const ucontext_t *context, bool may_restart) {
    uint64_t pending = 0;
    pp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    for (pending &= ~*(const uint64_t *)&context->uc_sigmask; pending; pending &= pending - 1) {
        struct pp_kernel_sigaction action = {0};
        pp_syscall(SYS_rt_sigaction, __builtin_ctzll(pending) + 1, NULL, &action, sizeof pending);
        if ((uintptr_t)action.handler > (uintptr_t)SIG_IGN)
            return !may_restart || !(action.flags & SA_RESTART);
    }
    return false;
}

static bool is_regular_file(uintptr_t fd) {
    struct statx status;
    return pp_syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status) ==
               0 &&
           S_ISREG(status.stx_mode);
}

/* Whether the call is one that a signal can end with EINTR. This matters because the thread may
   merely have been about to make it, and because some calls always restart. */
static bool may_fail_with_eintr(const ucontext_t *context) {
    long number = (long)pp_register_in(context, NUMBER_REGISTER);
    const struct pp_system_wait *wait = pp_system_wait_for(number);
    int command = (int)pp_register_in(context, SECOND_REGISTER);
    switch (number) {
    case SYS_futex:
        command &= FUTEX_CMD_MASK;
        return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
    case SYS_fcntl:
        return command == F_SETLKW || command == F_OFD_SETLKW;
    case SYS_flock:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
    case SYS_openat:
    case SYS_wait4:
    case SYS_waitid:
        return true;
    default:
        return wait && wait->has_descriptor &&
               !is_regular_file(pp_register_in(context, FIRST_REGISTER));
    }
}

void pp_undo_wrong_restart(ucontext_t *context) {
    if (is_at_restart(context) && next_handler_wants_eintr(context, true) &&
        may_fail_with_eintr(context))
        end_call(context, -EINTR);
}

void pp_end_call_if_signalled(ucontext_t *context, bool may_restart) {
    if (next_handler_wants_eintr(context, may_restart))
        end_call(context, -EINTR);
}
