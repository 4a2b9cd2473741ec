#include "base/pool.h"

#include "base/message.h"

#include <libiberty/objalloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static struct objalloc *shared_pool;

static void *or_fail(void *memory) {
    if (!memory)
        fail("out of memory");
    return memory;
}

struct objalloc *pool_create(void) {
    return or_fail(objalloc_create());
}

void pool_destroy(struct objalloc *pool) {
    objalloc_free(pool);
}

void *pool_clear(void *memory, size_t size) {
    enum { LARGEST_PAGE = 64 << 10 };
    if (size < 4 * LARGEST_PAGE)
        return memset(memory, 0, size);
    size_t head = -(uintptr_t)memory % LARGEST_PAGE, pages = (size - head) & -LARGEST_PAGE;
    if (madvise((char *)memory + head, pages, MADV_DONTNEED) != 0)
        pages = 0;
    memset((char *)memory + head + pages, 0, size - head - pages);
    return memset(memory, 0, head);
}

void *pool_alloc(struct objalloc *pool, size_t size) {
    if (!pool && !shared_pool)
        shared_pool = pool_create();
    return pool_clear(or_fail(objalloc_alloc(pool ? pool : shared_pool, size)), size);
}

void *pool_mark(void) {
    return pool_alloc(NULL, 1);
}

void pool_rewind(void *mark) {
    objalloc_free_block(shared_pool, mark);
}
