/* Runs through a call's probes one instruction at a time. In each round a signal handler upsets the
   shadow stack at a later instruction, and the same call is then made a thousand times more.

   A round starts with the words of the first argument. The second is "jump", "switch", or the words
   to change to. Prints the number of upsets. */
#include "../program.h"

#include <profplug.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100, SYSCALL = 0x050f, LATER_CALLS = 1000 };

static const char *upset;
static volatile int steps_left, calls_made;
static sigjmp_buf next_call;

KEEP void first_call(void) {
    NO_TAIL_CALL();
}

KEEP void second_call(void) {
    NO_TAIL_CALL();
}

static void *start_afresh(void *words) {
    CHECK(profplug_stop() == 0 && profplug_start(words) == 0);
    return NULL;
}

/* As with `ctl`, the calling thread learns of it only at its next probe. */
static void start_from_outside(const char *words) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, start_afresh, (void *)words) == 0);
    pthread_join(thread, NULL);
}

static void run_coroutine(void) {
    static char stack[64 << 10];
    ucontext_t coroutine, handler;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &handler;
    makecontext(&coroutine, second_call, 0);
    swapcontext(&handler, &coroutine);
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
    if (strcmp(upset, "jump") == 0) {
        siglongjmp(next_call, 1);
    } else if (strcmp(upset, "switch") == 0) {
        run_coroutine();
    } else {
        start_from_outside(upset);
        second_call();
    }
}

/* It needs a frame pointer, since the unwind tables leave out the pushing of the flags. */
KEEP void call_with_flag(unsigned long flag) {
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | flag);
    first_call();
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~flag);
}

/* The first call makes the second a known one, which needs no unwinding. */
KEEP void play_round(int steps) {
    steps_left = steps;
    calls_made = 0;
    sigsetjmp(next_call, 1);
    while (calls_made < 2 + LATER_CALLS)
        call_with_flag(calls_made++ == 1 ? TRAP_FLAG : 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    upset = argv[2];
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    int rounds = 0;
    while (!steps_left) {
        start_from_outside(argv[1]);
        play_round(++rounds);
        second_call();
    }
    printf("%d\n", rounds - 1);
}
