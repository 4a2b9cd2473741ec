/* The heap blocks that are live, by address. The table is private: the recording has the sums. */
#ifndef PROFPLUG_RUNTIME_BLOCKS_H
#define PROFPLUG_RUNTIME_BLOCKS_H

#include "profplug/format.h"

struct pp_block {
    uint64_t size;
    pp_ref gauge; /* 0 for no block */
};

/* Returns false if there is no room. *REPLACED is any block that was thought to be there. */
bool pp_add_block(uintptr_t address, struct pp_block block, struct pp_block *replaced);

struct pp_block pp_take_block(uintptr_t address);

/* Takes a block that has left the table, if it is one, out of MEM_LIVE. */
void pp_drop_block(struct pp_block block);

/* Takes and drops them all. */
void pp_forget_blocks(void);

#endif
