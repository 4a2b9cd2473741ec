#include "symbols/memory.h"

struct objalloc *lasting_pool(void) {
    static struct objalloc *pool;
    if (!pool)
        pool = pool_create();
    return pool;
}

char *lasting_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(pool_alloc(lasting_pool(), size), text, size);
}
