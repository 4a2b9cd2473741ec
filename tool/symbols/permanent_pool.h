/* A pool for what is cached about ELF files. That must survive when the shared pool is rewound. */
#ifndef SYMBOLS_PERMANENT_POOL_H
#define SYMBOLS_PERMANENT_POOL_H

#include "base/pool.h"

struct objalloc *permanent_pool(void);
char *permanent_text(const char *text);

#define NEW_PERMANENT(type) ((type *)pool_alloc(permanent_pool(), sizeof(type)))

#endif
