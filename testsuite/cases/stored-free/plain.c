/* Keeps its allocator's functions in a context on the heap. */
#include "program.h"

static struct context { void (*release)(void *); } * context;

__attribute__((constructor)) static void make_context(void) {
    CHECK(context = malloc(sizeof *context));
    context->release = free;
}

void plain_release(void *block) {
    context->release(block);
}
