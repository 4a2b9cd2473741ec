/* A generator on a heap stack yields from two frames deep and finally returns through uc_link.
   Calls on the main stack keep their own paths. */
#include "program.h"

#include <ucontext.h>

enum { STACK = 256 * 1024 };
static ucontext_t consumer, producer;
static int value, finished, total;

KEEP void yield_value(int n) {
    value = n;
    CHECK(swapcontext(&producer, &consumer) == 0);
}

KEEP void generate(void) {
    for (int i = 1; i <= 100; i++)
        yield_value(i * i);
    finished = 1;
}

KEEP int next_value(void) {
    CHECK(swapcontext(&consumer, &producer) == 0);
    return !finished;
}

KEEP void consume(void) {
    total += value;
}

KEEP int main(void) {
    CHECK(getcontext(&producer) == 0);
    CHECK((producer.uc_stack.ss_sp = malloc(STACK)) != NULL);
    producer.uc_stack.ss_size = STACK;
    producer.uc_link = &consumer;
    makecontext(&producer, generate, 0);
    while (next_value())
        consume();
    printf("total %d\n", total);
    return 0;
}
