/* The memory of blocks that mem:lost has seen freed. Stale pointers there keep nothing alive. The
   rest of an allocator's memory does count as a root, since it may hold blocks from before the
   runtime was loaded, or from before a fork. */
#ifndef PROFPLUG_RUNTIME_HEAP_FORMER_BLOCKS_H
#define PROFPLUG_RUNTIME_HEAP_FORMER_BLOCKS_H

#include "base/recording.h"
#include "heap/word_set.h"

void pp_note_former_block(uintptr_t address, uint64_t size);

/* The range is in use again, by something that is not counted as a block. */
void pp_forget_former_blocks(uintptr_t start, uintptr_t end);

/* From now on no range is trusted to be free, because allocations may go unseen. */
void pp_distrust_former_blocks(void);

/* CHANGE is 1 before a realloc takes its block from the table, and -1 once it is back. */
void pp_count_moving_blocks(int change);

/* The set of them. It is empty if there is any doubt. */
const struct pp_word_set *pp_former_blocks(void);

#endif
