/* What is learnt about a file lasts as long as the command, even where the shared pool is rewound.
 */
#ifndef SYMBOLS_MEMORY_H
#define SYMBOLS_MEMORY_H

#include "base/pool.h"

struct objalloc *lasting_pool(void);
char *lasting_text(const char *text);

#define NEW_LASTING(type) ((type *)pool_alloc(lasting_pool(), sizeof(type)))

#endif
