/* The heap blocks that are live, by address. The table is private: the recording has the sums. */
#ifndef PROFPLUG_RUNTIME_BLOCKS_H
#define PROFPLUG_RUNTIME_BLOCKS_H

#include "base/recording.h"
#include "code/wrappers.h"

struct pp_block {
    uint64_t size;
    pp_ref gauge;   /* 0 for no block */
    uint32_t picks; /* under mem:sample, the intervals that it stands for: 1 or 2; else 0 */
};

/* The bytes, and the number of blocks, that BLOCK counts as. A sampled one stands for many. */
PP_INLINE int64_t pp_bytes_of(struct pp_block block) {
    return (int64_t)(block.picks ? (uint64_t)block.picks * pp.header->heap_sample_bytes
                                 : block.size);
}

PP_INLINE int64_t pp_count_of(struct pp_block block) {
    return block.picks ? (pp_bytes_of(block) + (int64_t)block.size / 2) / (int64_t)block.size : 1;
}

/* A counting Bloom filter of the addresses in the table. Under mem:sample the table has few blocks,
   and with this most frees need only one load. It is null until the first block, and unused once
   `mem` has run. */
enum { PP_BLOCK_FILTER_BITS = 16 };
extern uint32_t *pp_block_filter __attribute__((visibility("hidden")));

/* Neighbouring blocks get neighbouring counts, so that little of the filter has to be in the
   cache. */
PP_INLINE size_t pp_filter_index(uintptr_t address) {
    enum { SHARED_BITS = 10 };
    uintptr_t region = address >> SHARED_BITS;
    return (region ^ region >> PP_BLOCK_FILTER_BITS) & ((1 << PP_BLOCK_FILTER_BITS) - 1);
}

PP_INLINE bool pp_may_be_in_table(uintptr_t address) {
    const uint32_t *filter = pp_load(&pp_block_filter);
    return (pp.tracked & PP_WORD_MEM) || (filter && filter[pp_filter_index(address)]);
}

/* Returns false if there is no room. *REPLACED is any block that was thought to be there. */
bool pp_add_block(uintptr_t address, struct pp_block block, struct pp_block *replaced);

struct pp_block pp_take_block(uintptr_t address);

/* Puts a block that has entered the table in MEM_LIVE. */
void pp_keep_block(struct pp_block block);

/* Takes a block that has left the table, if it is one, out of MEM_LIVE. */
void pp_drop_block(struct pp_block block);

/* These two do all of the above: for a block that CALLER's call has just made, and for one that is
   about to be freed. */
void pp_count_block(uintptr_t address, struct pp_block block, const struct pp_caller *caller);
void pp_count_free(uintptr_t address);

/* Removes every block from the table and from MEM_LIVE. */
void pp_forget_blocks(void);

/* Returns false if the table cannot be trusted: a change to it was interrupted, or it has missed a
   free. */
bool pp_lock_all_blocks(void);
void pp_unlock_all_blocks(void);

/* Only between those two. */
typedef void pp_block_visitor(void *context, uintptr_t address, struct pp_block block);
void pp_visit_blocks(pp_block_visitor *visit, void *context);

#endif
