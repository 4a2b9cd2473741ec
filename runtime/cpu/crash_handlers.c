#include "cpu/crash_handlers.h"

#include "base/text.h"
#include "code/wrappers.h"
#include "cpu/sample_signal.h"
#include "cpu/sampler.h"
#include "declared/hooks.h"
#include "locks/waiting.h"
#include "wall/waits.h"

#include <signal.h>

typedef void any_handler(int, siginfo_t *, void *);

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
enum { FATAL_SIGNALS = sizeof fatal_signals / sizeof *fatal_signals };

/* The program's handler for each signal. The kernel has run_handler in its place. */
static any_handler *handlers[NSIG];

static bool is_fatal(int number) {
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        if (fatal_signals[i] == number)
            return true;
    return false;
}

static void run_handler(int number, siginfo_t *info, void *context) {
    pp_postpone_samples();
    pp_load (&handlers[number])(number, info, context);
    pp_resume_samples();
}

/* What to give the kernel for HANDLER. A vfork child must leave its parent's table alone. */
static any_handler *stand_in_for(int number, any_handler *handler) {
    bool is_function = (uintptr_t)handler > (uintptr_t)SIG_HOLD && (intptr_t)handler != -1;
    if (!is_function || handler == run_handler || pp_local.suspensions)
        return handler;
    pp_publish(&handlers[number], handler);
    return run_handler;
}

static bool is_watched(int number) {
    return is_fatal(number) && ((pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL)) || handlers[number]);
}

PP_WRAPPER int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    pp_real_function *real = pp_real[PP_CALL_sigaction];
    if (!is_watched(number))
        return (int)real(number, action, old);
    any_handler *before = handlers[number];
    struct sigaction changed;
    if (action) {
        pp_copy(&changed, action, sizeof changed);
        changed.sa_sigaction = stand_in_for(number, changed.sa_sigaction);
    }
    int result = (int)real(number, action ? &changed : NULL, old);
    if (result == 0 && old && old->sa_sigaction == run_handler)
        old->sa_sigaction = before;
    return result;
}

static long set_handler(const struct pp_call *call) {
    int number = (int)call->arguments[0];
    if (!is_watched(number))
        return pp_pass_on(call);
    any_handler *before = handlers[number];
    long old = call->real(number, stand_in_for(number, (any_handler *)call->arguments[1]));
    return old == (long)run_handler ? (long)before : old;
}

PP_DEFINE_WRAPPER(signal, set_handler(&call))
PP_DEFINE_WRAPPER(__sysv_signal, set_handler(&call))
PP_DEFINE_WRAPPER(sysv_signal, set_handler(&call))
PP_DEFINE_WRAPPER(bsd_signal, set_handler(&call))
PP_DEFINE_WRAPPER(ssignal, set_handler(&call))
PP_DEFINE_WRAPPER(sigset, set_handler(&call))

/* Handlers that carry on after a fault, or break off a wait, mostly leave by one of these. */
#define PP_JUMP_CALL(name)                                                                         \
    PP_WRAPPER long __wrap_##name(long place, long value) {                                        \
        pp_resume_samples();                                                                       \
        pp_abandon_declared_calls();                                                               \
        pp_abandon_lock_wait();                                                                    \
        pp_abandon_wait();                                                                         \
        return pp_real[PP_CALL_##name](place, value);                                              \
    }
#include "profplug/wrapped_calls.def"

/* This asks the kernel directly, since a sanitizer's sigaction would report the handlers as it sees
   them. */
void pp_watch_crash_handlers(void) {
    for (size_t i = 0; i < FATAL_SIGNALS; i++) {
        struct pp_kernel_sigaction action = {0};
        pp_syscall(SYS_rt_sigaction, fatal_signals[i], NULL, &action, sizeof action.mask);
        action.handler = stand_in_for(fatal_signals[i], action.handler);
        if (action.handler == run_handler)
            pp_syscall(SYS_rt_sigaction, fatal_signals[i], &action, NULL, sizeof action.mask);
    }
}
