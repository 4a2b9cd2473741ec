/* Where mem:lost has seen blocks freed. Pointers that are left there keep nothing alive. The rest
   of an allocator's memory may hold blocks that were never seen, such as those from before the
   runtime was loaded or from before a fork, and what those point to is not lost. */
#ifndef PROFPLUG_RUNTIME_HEAP_FORMER_BLOCKS_H
#define PROFPLUG_RUNTIME_HEAP_FORMER_BLOCKS_H

#include "base/recording.h"
#include "heap/word_set.h"

void pp_note_former_block(uintptr_t address, uint64_t size);

/* The range is in use again, by something that is not counted as a block. */
void pp_forget_former_blocks(uintptr_t start, uintptr_t end);

/* The same for good, when nobody knows where. */
void pp_distrust_former_blocks(void);

/* CHANGE is 1 before a realloc takes its block from the table, and -1 once it is back. */
void pp_count_moving_blocks(int change);

/* They are none if there is any doubt. */
const struct pp_word_set *pp_former_blocks(void);

#endif
