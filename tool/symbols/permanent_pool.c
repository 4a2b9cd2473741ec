#include "symbols/permanent_pool.h"

struct objalloc *permanent_pool(void) {
    static struct objalloc *pool;
    if (!pool)
        pool = pool_create();
    return pool;
}

char *permanent_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(pool_alloc(permanent_pool(), size), text, size);
}
