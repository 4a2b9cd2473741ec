/* Coroutines share one stack. Each copies its part out before it calls swapcontext, so nothing that
   the call itself leaves on the stack is there when it resumes. */
#include "program.h"

#include <fcntl.h>
#include <ucontext.h>

enum { TASKS = 3, TURNS = 4 };

static _Alignas(16) char stack[1 << 16];
static ucontext_t scheduler;
static struct task {
    ucontext_t context;
    size_t size;
    char copy[sizeof stack];
} tasks[TASKS];

KEEP void copy_out(struct task *task) {
    char *here = __builtin_frame_address(0);
    task->size = (size_t)(stack + sizeof stack - here);
    memcpy(task->copy, here, task->size);
}

KEEP void yield_and_check(struct task *task) {
    copy_out(task);
    CHECK(swapcontext(&task->context, &scheduler) == 0);
}

KEEP void yield_last(struct task *task) {
    copy_out(task);
    swapcontext(&task->context, &scheduler);
}

KEEP void descend(struct task *task, int levels, int turn) {
    if (levels)
        descend(task, levels - 1, turn);
    else
        (turn % 2 ? yield_last : yield_and_check)(task);
    NO_TAIL_CALL();
}

KEEP void report(int index, int turn) {
    printf("task %d, turn %d, descriptor %d\n", index, turn, open("/dev/null", O_RDONLY));
}

KEEP void work(int index) {
    for (int turn = 0;; turn++) {
        report(index, turn);
        descend(&tasks[index], 3 * index, turn);
    }
}

KEEP void resume(struct task *task) {
    memcpy(stack + sizeof stack - task->size, task->copy, task->size);
    CHECK(swapcontext(&scheduler, &task->context) == 0);
}

int main(void) {
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < TASKS; i++) {
            if (turn == 0) {
                CHECK(getcontext(&tasks[i].context) == 0);
                tasks[i].context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
                makecontext(&tasks[i].context, (void (*)(void))work, 1, i);
            }
            resume(&tasks[i]);
        }
    }
    return 0;
}
