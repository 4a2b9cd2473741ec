/* Choosing blocks for mem:sample. The bytes that a thread allocates are counted off in intervals of
   equal length, and one byte of each interval is picked at random. A block stands for as many
   intervals as it has picked bytes. Every byte is equally likely to be picked, whatever the
   program's pattern, so the estimate has no bias. A block that is at least as long as an interval
   is counted as it is. */
#ifndef PROFPLUG_RUNTIME_HEAP_SAMPLING_H
#define PROFPLUG_RUNTIME_HEAP_SAMPLING_H

#include "heap/blocks.h"

/* How many bytes the thread has yet to allocate before the next picked one. */
extern __thread uint64_t pp_bytes_before_pick;

/* Whether a block of SIZE has no picked byte, and so is not counted. */
PP_INLINE bool pp_passes_over(uint64_t size) {
    if (pp_unlikely(size >= pp_bytes_before_pick))
        return false;
    pp_bytes_before_pick -= size;
    return true;
}

/* For a block that is not passed over. Returns whether it is counted, and sets its `picks`. */
bool pp_sample_block(struct pp_block *block);

#endif
