/* Between resumes the scheduler calls three deep, over the place where the coroutine's frames were.
   The coroutine's descriptors must still be charged to it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#define CHECK(x)                                                                                   \
    do {                                                                                           \
        if (!(x))                                                                                  \
            exit(99);                                                                              \
    } while (0)

static ucontext_t scheduler, worker;
static char worker_stack[1 << 18];
static int chores;

__attribute__((noipa)) void serve(void) {
    CHECK(swapcontext(&worker, &scheduler) == 0);
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

__attribute__((noipa)) void work(void) {
    for (;;)
        serve();
}

__attribute__((noipa)) int chore_c(void) {
    return printf("chore %d\n", chores++) + 1;
}
__attribute__((noipa)) int chore_b(void) {
    return chore_c() + 1;
}
__attribute__((noipa)) int chore_a(void) {
    return chore_b() + 1;
}
__attribute__((noipa)) void resume(void) {
    CHECK(swapcontext(&scheduler, &worker) == 0);
}

__attribute__((noipa)) int main(void) {
    CHECK(getcontext(&worker) == 0);
    worker.uc_stack = (stack_t){.ss_sp = worker_stack, .ss_size = sizeof worker_stack};
    makecontext(&worker, work, 0);
    for (int i = 0; i < 4; i++) {
        resume();
        chore_a();
    }
    return 0;
}
