/* An allocator that owes nothing to libc's. */
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[16 << 20];
static size_t used;

void *malloc(size_t size) {
    size = (size + 15) & ~(size_t)15;
    return arena + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
}

void *calloc(size_t count, size_t size) {
    return malloc(count * size);
}

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    return old ? memmove(block, old, size) : block;
}

void free(void *block) {
    (void)block;
}
