/* Short coroutines on a switch of the program's own, which nothing can see. Each ends without
   returning, and that must not make the process grow. */
#include "peak_memory.h"
#include "program.h"

#include <ucontext.h>

/* The first half is enough to fill a trace's ring. */
enum { COROUTINES = 400000, MOST_GROWTH_KILOBYTES = 2048 };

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

int main(void) {
    long before = 0;
    for (int i = 0; i < COROUTINES; i++) {
        before = i == COROUTINES / 2 ? peak_kilobytes() : before;
        spawn();
    }
    CHECK(peak_kilobytes() - before < MOST_GROWTH_KILOBYTES);
    return 0;
}
