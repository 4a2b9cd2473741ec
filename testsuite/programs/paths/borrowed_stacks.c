/* Calls functions on other stacks by inline x86-64 assembly, of which the unwind tables know
   nothing. They lead a walk into a neighbouring stack, which is unmapped between two events. */
#include "program.h"

#include <sys/mman.h>

enum { STACK_SIZE = 64 << 10 };

static char *lower, *upper;

KEEP void run_on(char *stack, void (*routine)(void)) {
    __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call *%1; mov %%rbx, %%rsp"
                     :
                     : "r"(stack + STACK_SIZE), "r"(routine)
                     : "rbx", "memory");
}

KEEP void outlive_neighbour(void) {
    for (volatile int round = 0; round < 2; round++)
        CHECK(close(dup(0)) == 0 && munmap(upper, STACK_SIZE) == 0);
    exit(0);
}

KEEP void start_on_lower(void) {
    run_on(lower, outlive_neighbour);
    NO_TAIL_CALL();
}

int main(void) {
    lower = mmap(NULL, 2L * STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(lower != MAP_FAILED);
    upper = lower + STACK_SIZE;
    run_on(upper, start_on_lower);
    return 1;
}
