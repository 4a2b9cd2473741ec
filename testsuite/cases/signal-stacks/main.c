/* Handlers run on stacks above and below the thread's own, return or jump out, and rescue a thread
   whose stack has overflowed. */
#include "program.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

enum { STACK_SIZE = 1 << 16 };
static sigjmp_buf escape;

KEEP void in_handler(void) {
    CHECK(dup(STDIN_FILENO) >= 0);
}

KEEP void on_signal(int number) {
    in_handler();
    if (number != SIGUSR1)
        siglongjmp(escape, 1);
}

KEEP void after(void) {
    NO_TAIL_CALL();
}

KEEP void interrupted(int number) {
    if (!sigsetjmp(escape, 1))
        raise(number);
    after();
    NO_TAIL_CALL();
}

KEEP void *visitor(void *stack) {
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
    interrupted(SIGUSR1);
    interrupted(SIGUSR2);
    return NULL;
}

KEEP int overflow(int depth) {
    volatile char frame[100] = {1};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

KEEP void *overflower(void *stack) {
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
    if (!sigsetjmp(escape, 1))
        overflow(0);
    after();
    return NULL;
}

static void run(void *(*routine)(void *), char *signal_stack) {
    pthread_t thread;
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 1 << 18) == 0);
    CHECK(pthread_create(&thread, &small, routine, signal_stack) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(void) {
    static char low_stack[STACK_SIZE];
    char high_stack[STACK_SIZE];
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    run(visitor, low_stack);
    run(visitor, high_stack);
    run(overflower, high_stack);
    return 0;
}
