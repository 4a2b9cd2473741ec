/* Two coroutines on guarded 16 KiB stacks are switched by x86-64 assembly. Each has its own paths,
   and spins with under 1 KiB of its stack left, which is too little for a signal's frame. */
#include "program.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { PAGE = 4096, STACK_SIZE = 16 << 10, SAVED_REGISTERS = 6, ROUNDS = 20 };

void switch_stack(void **save, void *resume);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

static void *scheduler, *producing, *consuming;

KEEP void spin(long units) {
    char ballast[15 << 10];
    for (unsigned long i = 0, x = 1; i < units * 8000000ul; i++, x = x * x + 1)
        __asm__ volatile("" : "+r"(x) : "r"(ballast) : "memory");
}

KEEP void open_one(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

KEEP int produce(void) {
    open_one();
    spin(3);
    switch_stack(&producing, scheduler);
    return 1;
}

KEEP int consume(void) {
    open_one();
    switch_stack(&consuming, scheduler);
    open_one();
    spin(1);
    return 1;
}

KEEP void producer(void) {
    while (produce())
        continue;
}
KEEP void consumer(void) {
    while (consume())
        continue;
}

/* The routine starts with a null return address. */
KEEP void *new_coroutine(void (*routine)(void)) {
    char *memory =
        mmap(NULL, PAGE + STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, PAGE, PROT_NONE) == 0);
    void **top = (void **)(memory + PAGE + STACK_SIZE);
    top[-2] = (void *)routine;
    return top - 2 - SAVED_REGISTERS;
}

KEEP int main(void) {
    producing = new_coroutine(producer);
    consuming = new_coroutine(consumer);
    for (int round = 0; round < ROUNDS; round++) {
        open_one();
        switch_stack(&scheduler, producing);
        switch_stack(&scheduler, consuming);
    }
    puts("done");
    return 0;
}
