/* Two fibers on heap stacks, switched as Boost.Context does it: by x86-64 assembly that swaps the
   stack pointer and jumps. Each is resumed from two places, and one resumes the other. */
#include "program.h"

#include <fcntl.h>

enum { STACK_SIZE = 128 << 10, SAVED_REGISTERS = 6, ROUNDS = 10 };

/* Continues `fiber`, which receives the context that was left. */
void *jump_to(void *fiber);
void start_fiber(void);
__asm__(".pushsection .text\n"
        "jump_to:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, %rax; mov %rdi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  pop %r8; mov %rax, %rdi; jmp *%r8\n"
        "start_fiber:\n"
        "  push %rbp; jmp *%rbx\n"
        ".popsection");

static void *reading, *writing;

KEEP void open_one(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

KEEP void *write_some(void *resumer) {
    resumer = jump_to(resumer);
    open_one();
    return resumer;
}

KEEP void writer(void *resumer) {
    for (;;)
        resumer = write_some(resumer);
}

KEEP void *read_some(void *resumer) {
    open_one();
    writing = jump_to(writing);
    resumer = jump_to(resumer);
    NO_TAIL_CALL();
    return resumer;
}

KEEP void reader(void *resumer) {
    for (;;)
        resumer = read_some(resumer);
}

/* The routine gets rbp, which is null, as its return address. */
KEEP void *new_fiber(void (*routine)(void *)) {
    char *stack = calloc(1, STACK_SIZE);
    CHECK(stack);
    void **top = (void **)(stack + STACK_SIZE);
    top[-1] = (void *)start_fiber;
    top[-3] = (void *)routine;
    return top - 1 - SAVED_REGISTERS;
}

KEEP void schedule(void **fiber) {
    *fiber = jump_to(*fiber);
    open_one();
    NO_TAIL_CALL();
}

KEEP int main(void) {
    reading = new_fiber(reader);
    writing = jump_to(new_fiber(writer));
    for (int round = 0; round < ROUNDS; round++) {
        schedule(&reading);
        schedule(&writing);
    }
    return 0;
}
