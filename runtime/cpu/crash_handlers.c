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

/* The kernel is given stand_ins[i] in place of handlers[i]. That pairing never changes, because a
   library that chains handlers, such as Java's libjsig, keeps several for one signal. */
enum { MOST_HANDLERS = 8 };
static any_handler *handlers[MOST_HANDLERS];

static bool is_fatal(int number) {
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        if (fatal_signals[i] == number)
            return true;
    return false;
}

__attribute__((noinline)) static void run_handler(int number, siginfo_t *info, void *context,
                                                  any_handler *handler) {
    pp_postpone_samples();
    handler(number, info, context);
    pp_resume_samples();
}

#define FOR_EACH_STAND_IN(row) row(0) row(1) row(2) row(3) row(4) row(5) row(6) row(7)
#define DEFINE_STAND_IN(i)                                                                         \
    static void stand_in_##i(int number, siginfo_t *info, void *context) {                         \
        run_handler(number, info, context, pp_load(&handlers[i]));                                 \
    }
#define LIST_STAND_IN(i) stand_in_##i,

FOR_EACH_STAND_IN(DEFINE_STAND_IN)
static any_handler *const stand_ins[MOST_HANDLERS] = {FOR_EACH_STAND_IN(LIST_STAND_IN)};

static any_handler *handler_behind(any_handler *given) {
    for (size_t i = 0; i < MOST_HANDLERS; i++)
        if (given == stand_ins[i])
            return pp_load(&handlers[i]);
    return given;
}

/* What to give the kernel for HANDLER. Once all stand-ins are taken, that is HANDLER itself. */
static any_handler *stand_in_for(any_handler *handler) {
    bool is_function = (uintptr_t)handler > (uintptr_t)SIG_HOLD && (intptr_t)handler != -1;
    if (!is_function || handler_behind(handler) != handler)
        return handler;
    for (size_t i = 0; i < MOST_HANDLERS; i++) {
        any_handler *found = NULL;
        if (__atomic_compare_exchange_n(&handlers[i], &found, handler, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED) ||
            found == handler)
            return stand_ins[i];
    }
    return handler;
}

static bool is_watched(int number) {
    return is_fatal(number) && ((pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL)) || handlers[0]);
}

PP_WRAPPER int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    pp_real_function *real = pp_real[PP_CALL_sigaction];
    if (!is_watched(number))
        return (int)real(number, action, old);
    struct sigaction changed;
    if (action) {
        pp_copy(&changed, action, sizeof changed);
        changed.sa_sigaction = stand_in_for(changed.sa_sigaction);
    }
    int result = (int)real(number, action ? &changed : NULL, old);
    if (result == 0 && old)
        old->sa_sigaction = handler_behind(old->sa_sigaction);
    return result;
}

static long set_handler(const struct pp_call *call) {
    int number = (int)call->arguments[0];
    if (!is_watched(number))
        return pp_pass_on(call);
    long old = call->real(number, stand_in_for((any_handler *)call->arguments[1]));
    return (long)handler_behind((any_handler *)old);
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
        any_handler *handler = action.handler;
        action.handler = stand_in_for(handler);
        if (action.handler != handler)
            pp_syscall(SYS_rt_sigaction, fatal_signals[i], &action, NULL, sizeof action.mask);
    }
}
