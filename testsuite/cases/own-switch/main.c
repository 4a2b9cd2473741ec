/* Short coroutines on a switch of the program's own, which nothing can see. Each ends without
   returning, and that must not make the process grow. */
#include "program.h"

#include <sys/resource.h>
#include <ucontext.h>

enum { COROUTINES = 100000, MOST_GROWTH_KIB = 2048 };

static _Alignas(16) char stack[1 << 16];

#ifdef __x86_64__
static void *scheduler_sp;

__attribute__((naked, noipa)) void run_on_stack(void (*body)(void), char *top, void **sp) {
    __asm__("push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15;"
            "mov %rsp, (%rdx); mov %rsi, %rsp; call *%rdi");
}

__attribute__((naked, noipa)) void return_to(void *sp) {
    __asm__("mov %rdi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");
}
#define START(body) run_on_stack(body, stack + sizeof stack, &scheduler_sp)
#define FINISH() return_to(scheduler_sp)
#else
static ucontext_t scheduler, coroutine;
#define START(body)                                                                                \
    (getcontext(&coroutine), coroutine.uc_stack = (stack_t){stack, 0, sizeof stack},               \
     makecontext(&coroutine, body, 0), swapcontext(&scheduler, &coroutine))
#define FINISH() setcontext(&scheduler)
#endif

static int served;

KEEP void serve(void) {
    if (served++ % 100 == 0)
        CHECK(close(dup(STDIN_FILENO)) == 0);
    FINISH();
    NO_TAIL_CALL();
}

KEEP void body(void) {
    serve();
    NO_TAIL_CALL();
}

KEEP void spawn(void) {
    START(body);
    NO_TAIL_CALL();
}

static long resident_kib(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

int main(void) {
    long before = 0;
    for (int i = 0; i < COROUTINES; i++) {
        before = i == COROUTINES / 2 ? resident_kib() : before;
        spawn();
    }
    CHECK(resident_kib() - before < MOST_GROWTH_KIB);
    return 0;
}
