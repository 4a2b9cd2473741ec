/* Two coroutines yield in yielding_read.c, and end in the order in which they began. */
#include "program.h"

#include <signal.h>
#include <ucontext.h>

enum { READERS = 2, STACK_SIZE = 64 << 10 };

extern void (*yield)(void);
static ucontext_t scheduler, readers[READERS], *current;

static void return_to_scheduler(void) {
    CHECK(swapcontext(current, &scheduler) == 0);
}

KEEP void read_request(void) {
    char byte = 0;
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
}

static void make_reader(ucontext_t *reader, void *stack) {
    CHECK(getcontext(reader) == 0);
    reader->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    reader->uc_link = &scheduler;
    makecontext(reader, read_request, 0);
}

int main(void) {
    static char stacks[READERS][STACK_SIZE];
    yield = return_to_scheduler;
    for (int i = 0; i < READERS; i++)
        make_reader(&readers[i], stacks[i]);
    for (int turn = 0; turn < 2 * READERS; turn++) {
        current = &readers[turn % READERS];
        CHECK(swapcontext(&scheduler, current) == 0);
    }
    CHECK(usleep(1000) == 0);
    return raise(SIGKILL);
}
