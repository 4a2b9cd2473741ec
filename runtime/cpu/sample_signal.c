#include "cpu/sample_signal.h"

#include "cpu/restarts.h"
#include "cpu/timers.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
    STACK_SIZE = 128 << 10, /* the program's own SA_ONSTACK handlers run there too */
    SAMPLER_STACK_USE = 4 << 10,
    KERNEL_SA_RESTORER = 0x04000000,
};

void pp_return_from_signal(void);

static void (*take_sample)(ucontext_t *context);
static void (*take_queued)(ucontext_t *context);
static void (*libc_handler)(int, siginfo_t *, void *);

static bool forgoes_stacks;
static __thread void *own_stack;
/* What the program believes that it has, while the runtime's stack stands in for that. */
static __thread stack_t programs_stack = {.ss_flags = SS_DISABLE};

static void on_signal(int number, siginfo_t *info, void *context) {
    if (info->si_code == SI_QUEUE && pp_load(&take_queued)) {
        take_queued(context);
        return;
    }
    if (info->si_code != SI_TIMER) {
        if (pp_load(&libc_handler))
            libc_handler(number, info, context);
        return;
    }
    if (info->si_value.sival_int == PP_SINGLE_TIMER)
        pp_delete_timer(info->si_timerid);
    pp_count_signals_held(1);
    pp_undo_wrong_restart(context);
    take_sample(context);
    pp_count_signals_held(-1);
}

void pp_reclaim_sample_signal(void) {
    struct pp_kernel_sigaction action = {0};
    if ((!pp_load(&take_sample) && !pp_load(&take_queued)) ||
        pp_syscall(SYS_rt_sigaction, PP_SAMPLE_SIGNAL, NULL, &action, sizeof action.mask) < 0 ||
        action.handler == on_signal)
        return;
    if (action.flags & SA_SIGINFO)
        pp_publish(&libc_handler, action.handler);
    action = (struct pp_kernel_sigaction){
        on_signal, SA_SIGINFO | SA_RESTART | KERNEL_SA_RESTORER | (forgoes_stacks ? 0 : SA_ONSTACK),
        pp_return_from_signal, ~0ULL};
    pp_syscall(SYS_rt_sigaction, PP_SAMPLE_SIGNAL, &action, NULL, sizeof action.mask);
}

bool pp_keep_sample_signal(const struct pp_kernel_sigaction *action) {
    if (!pp_load(&take_sample) || pp_local.suspensions || !pp_can_read(action, sizeof *action))
        return false;
    if ((uintptr_t)action->handler > (uintptr_t)SIG_IGN && action->handler != on_signal)
        pp_publish(&libc_handler, action->handler);
    return true;
}

void pp_claim_sample_signal(void (*sampler)(ucontext_t *context)) {
    pp_publish(&take_sample, sampler);
    pp_reclaim_sample_signal();
}

void pp_claim_queued_signal(void (*handler)(ucontext_t *context)) {
    pp_publish(&take_queued, handler);
    pp_reclaim_sample_signal();
}

static stack_t own_stack_setting(void) {
    return (stack_t){.ss_sp = own_stack, .ss_size = STACK_SIZE};
}

/* A sample may come while one of the program's handlers is running there. */
static bool has_room_for_samples(const stack_t *stack) {
    int error = errno;
    size_t frame_size = getauxval(AT_MINSIGSTKSZ);
    errno = error;
    frame_size = frame_size ? frame_size : 2 * sizeof(ucontext_t) + (2 << 10);
    return stack->ss_size >= 2 * (frame_size + SAMPLER_STACK_USE);
}

static void stand_in_if_needed(void) {
    stack_t current = {0};
    if (pp_syscall(SYS_sigaltstack, NULL, &current) < 0 || current.ss_sp == own_stack ||
        (!(current.ss_flags & SS_DISABLE) && has_room_for_samples(&current)))
        return;
    stack_t setting = own_stack_setting();
    if (pp_syscall(SYS_sigaltstack, &setting, NULL) == 0)
        programs_stack = current;
}

void pp_forgo_signal_stacks(void) {
    forgoes_stacks = true;
}

void pp_give_signal_stack(struct pp_seat *seat) {
    if (forgoes_stacks)
        return;
    if (!seat->signal_stack) /* a forked child still has its parent's */
        seat->signal_stack = own_stack ? own_stack : pp_map_pages(STACK_SIZE);
    if ((own_stack = seat->signal_stack))
        stand_in_if_needed();
}

void pp_keep_signal_stack(ucontext_t *context) {
    if (own_stack && !context->uc_stack.ss_size && (programs_stack.ss_flags & SS_DISABLE))
        context->uc_stack = own_stack_setting();
}

PP_WRAPPER int __wrap_sigaltstack(const stack_t *setting, stack_t *old) {
    pp_real_function *real = pp_real[PP_CALL_sigaltstack];
    if (!own_stack || pp_local.suspensions)
        return (int)real((long)setting, old);
    pp_hold_signals();
    int result = (int)real((long)setting, old);
    if (result == 0 && old && old->ss_sp == own_stack) {
        int is_in_use = programs_stack.ss_size ? old->ss_flags & SS_ONSTACK : 0;
        *old = programs_stack;
        old->ss_flags |= is_in_use;
    }
    if (result == 0 && setting)
        stand_in_if_needed();
    pp_release_signals();
    return result;
}
