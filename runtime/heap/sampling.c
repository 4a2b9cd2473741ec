#include "heap/sampling.h"

#include "base/clock.h"
#include "base/text.h"

/* This is never more than one interval, so that a block of that size is never passed over. The rest
   of the distance is in more_before_pick. */
__thread uint64_t pp_bytes_before_pick;

static __thread struct {
    uint64_t random;
    uint64_t more_before_pick;
    uint64_t rest_of_interval; /* from the picked byte on */
} line;

/* The distance from the last picked byte, or from the thread's first byte, to the next picked
   one. */
static uint64_t pick_next(uint64_t interval) {
    line.random = pp_hash_number(line.random ? line.random : pp_now(), (uintptr_t)&line);
    uint64_t place = (line.random >> 32) * interval >> 32;
    uint64_t distance = line.rest_of_interval + place;
    line.rest_of_interval = interval - place;
    return distance;
}

bool pp_sample_block(struct pp_block *block) {
    uint64_t interval = pp.header->heap_sample_bytes;
    if (block->size >= interval)
        return true;
    uint64_t distance =
        line.random ? pp_bytes_before_pick + line.more_before_pick : pick_next(interval);
    for (; distance < block->size; distance += pick_next(interval))
        block->picks++;
    distance -= block->size;
    pp_bytes_before_pick = distance < interval ? distance : interval;
    line.more_before_pick = distance - pp_bytes_before_pick;
    return block->picks;
}
