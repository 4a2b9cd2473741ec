/* Runs through an event one instruction at a time, in one thread after another. Each time, a signal
   handler fills the thread's buffer at a later instruction. Prints the number of threads. */
#include "program.h"

#include <profplug.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100, SYSCALL = 0x050f, EVENTS_TO_FILL = 5000 };

static volatile int steps_left, threads;

KEEP void add_event(void) {
    profplug_event("step");
}

static void on_step(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    /* The runtime may be about to block signals, and a blocked trap is fatal. */
    if (*(const unsigned short *)registers[REG_RIP] == SYSCALL)
        registers[REG_EFL] &= ~TRAP_FLAG;
    if (--steps_left)
        return;
    registers[REG_EFL] &= ~TRAP_FLAG;
    for (int i = 0; i < EVENTS_TO_FILL; i++)
        add_event();
}

static void *step_through_event(void *unused) {
    steps_left = ++threads;
    add_event();
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    add_event();
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
    /* This thread stays, so that no later one takes over its full buffer. */
    pthread_t next;
    if (!steps_left)
        CHECK(pthread_create(&next, NULL, step_through_event, NULL) == 0 &&
              pthread_join(next, NULL) == 0);
    return unused;
}

int main(void) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    step_through_event(NULL);
    printf("%d\n", threads);
}
