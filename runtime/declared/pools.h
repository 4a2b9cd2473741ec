/* The blocks of pools that free them all at once. They lie within blocks of the heap, so they have
   a table of their own. */
#ifndef PROFPLUG_RUNTIME_DECLARED_POOLS_H
#define PROFPLUG_RUNTIME_DECLARED_POOLS_H

#include "heap/blocks.h"

/* As pp_add_block and pp_take_block. */
bool pp_add_pool_block(uintptr_t pool, uintptr_t address, struct pp_block block,
                       struct pp_block *replaced);
struct pp_block pp_take_pool_block(uintptr_t pool, uintptr_t address);

/* These take the blocks and drop them. */
void pp_clear_pool(uintptr_t pool);
void pp_clear_all_pools(void);

#endif
