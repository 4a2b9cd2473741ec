/* The signal that CPU samples arrive by, and the stack that they are taken on.

   It is the second of the two signals that glibc keeps for itself, and sends only to change every
   thread's user. glibc lets no program catch it, block it or wait for it. So it shows in no mask,
   reaches no handler or sigwait, and samples go on in a thread that blocks all the others. */
#ifndef PROFPLUG_RUNTIME_SAMPLE_SIGNAL_H
#define PROFPLUG_RUNTIME_SAMPLE_SIGNAL_H

#include "paths/thread.h"

#include <signal.h>

enum { PP_SAMPLE_SIGNAL = __SIGRTMIN + 1 };

/* As the system call takes it. */
struct pp_kernel_sigaction {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* Has SAMPLER called, with signals held, for each of the timers' signals. */
void pp_claim_sample_signal(void (*sampler)(ucontext_t *context));

/* Has HANDLER called, with signals blocked, when the signal is sent as by sigqueue. */
void pp_claim_queued_signal(void (*handler)(ucontext_t *context));

/* Sets the handler again. glibc sets its own when it starts its first thread, so this follows any
   call that may do that. */
void pp_reclaim_sample_signal(void);
/* The program is setting ACTION for the signal by a raw system call. Returns true if the kernel
   must not be given it, because the next sample would then kill the process. */
bool pp_keep_sample_signal(const struct pp_kernel_sigaction *action);

/* A signal's frame takes kilobytes, which a coroutine may not have. So each thread gets an
   alternate stack, unless the program has given it one that is large enough. */
void pp_give_signal_stack(struct pp_seat *seat);

/* Samples are to run on the interrupted stack instead. Call it before any thread has a seat. */
void pp_forgo_signal_stacks(void);

/* When a handler returns, the kernel restores the alternate stack from CONTEXT. This changes
   CONTEXT so that a stack given within the handler stays. */
void pp_keep_signal_stack(ucontext_t *context);

#endif
