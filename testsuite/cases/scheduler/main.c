/* Between resumes the scheduler calls three deep, over the place where the coroutine's frames were.
   The coroutine's descriptors must still be charged to it. */
#include "program.h"

#include <fcntl.h>
#include <ucontext.h>

static ucontext_t scheduler, worker;
static char worker_stack[1 << 18];
static int chores;

KEEP void serve(void) {
    CHECK(swapcontext(&worker, &scheduler) == 0);
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP void work(void) {
    for (;;)
        serve();
}

KEEP int chore_c(void) {
    return printf("chore %d\n", chores++) + 1;
}
KEEP int chore_b(void) {
    return chore_c() + 1;
}
KEEP int chore_a(void) {
    return chore_b() + 1;
}
KEEP void resume(void) {
    CHECK(swapcontext(&scheduler, &worker) == 0);
}

KEEP int main(void) {
    CHECK(getcontext(&worker) == 0);
    worker.uc_stack = (stack_t){.ss_sp = worker_stack, .ss_size = sizeof worker_stack};
    makecontext(&worker, work, 0);
    for (int i = 0; i < 4; i++) {
        resume();
        chore_a();
    }
    return 0;
}
