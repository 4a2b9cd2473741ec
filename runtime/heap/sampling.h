/* Choosing blocks for mem:sample. A thread's allocations form one line of bytes, which is cut into
   stretches of equal length. One byte of each stretch is picked at random, and a block stands for
   as many stretches as it has picked bytes. So every byte is equally likely to be picked, whatever
   the rhythm of the program, and the estimate has no bias. A block that is as long as a stretch is
   counted as it is. */
#ifndef PROFPLUG_RUNTIME_HEAP_SAMPLING_H
#define PROFPLUG_RUNTIME_HEAP_SAMPLING_H

#include "heap/blocks.h"

/* How many bytes the thread has yet to allocate before the next picked one. */
extern __thread uint64_t pp_bytes_before_pick;

PP_INLINE bool pp_passes_over(uint64_t size) {
    if (pp_unlikely(size >= pp_bytes_before_pick))
        return false;
    pp_bytes_before_pick -= size;
    return true;
}

/* For a block that is not passed over. Returns whether it is counted, and sets its `picks`. */
bool pp_sample_block(struct pp_block *block);

#endif
