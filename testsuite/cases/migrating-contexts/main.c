/* One context is resumed by a new thread each time, and is left at last by setcontext. */
#include "program.h"

#include <pthread.h>
#include <ucontext.h>

static ucontext_t scheduler, task;
static char stack[1 << 16];

KEEP void step(int is_last) {
    CHECK(dup(STDIN_FILENO) >= 0);
    CHECK((is_last ? setcontext(&scheduler) : swapcontext(&task, &scheduler)) == 0);
}

KEEP void fiber(void) {
    for (int i = 0;; i++)
        step(i == 5);
}

KEEP void resume(void) {
    CHECK(swapcontext(&scheduler, &task) == 0);
}

KEEP void after(void) {
    NO_TAIL_CALL();
}

KEEP void *host(void *unused) {
    resume();
    after();
    return unused;
}

int main(void) {
    CHECK(getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&task, fiber, 0);
    for (int i = 0; i < 6; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, host, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    after();
    return 0;
}
