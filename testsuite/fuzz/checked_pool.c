#include "checked_pool.h"

#include "base/pool.h"

#include <stdlib.h>

struct block {
    struct block *older;
    char bytes[];
};

struct objalloc {
    struct block *newest;
    struct objalloc *older;
};

static struct objalloc shared_pool;
static struct objalloc *newest_pool = &shared_pool;

static void free_down_to(struct objalloc *pool, const void *mark) {
    while (pool->newest && pool->newest->bytes != mark) {
        struct block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}

struct objalloc *pool_create(void) {
    struct objalloc *pool = calloc(1, sizeof *pool);
    pool->older = newest_pool;
    return newest_pool = pool;
}

void pool_destroy(struct objalloc *pool) {
    free_down_to(pool, NULL);
}

void *pool_alloc(struct objalloc *pool, size_t size) {
    struct block *block = calloc(1, sizeof *block + size);
    pool = pool ? pool : &shared_pool;
    block->older = pool->newest;
    pool->newest = block;
    return block->bytes;
}

void *pool_clear(void *memory, size_t size) {
    return memset(memory, 0, size);
}

void *pool_mark(void) {
    return pool_alloc(NULL, 1);
}

void pool_rewind(void *mark) {
    free_down_to(&shared_pool, mark);
}

void free_all_pools(void) {
    while (newest_pool != &shared_pool) {
        struct objalloc *pool = newest_pool;
        newest_pool = pool->older;
        pool_destroy(pool);
        free(pool);
    }
    pool_destroy(&shared_pool);
}
