#include "base/pool.h"

#include "base/message.h"

#include <libiberty/objalloc.h>
#include <string.h>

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

void *pool_alloc(struct objalloc *pool, size_t size) {
    if (!pool && !shared_pool)
        shared_pool = pool_create();
    return memset(or_fail(objalloc_alloc(pool ? pool : shared_pool, size)), 0, size);
}

void *pool_mark(void) {
    return pool_alloc(NULL, 1);
}

void pool_rewind(void *mark) {
    objalloc_free_block(shared_pool, mark);
}
