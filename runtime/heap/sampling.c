#include "heap/sampling.h"

#include "base/clock.h"
#include "base/text.h"

/* Blocks as long as a stretch must not pass, so this is never more than a stretch, and the rest of
   the way is kept apart. */
__thread uint64_t pp_bytes_before_pick;

static __thread struct {
    uint64_t random;
    uint64_t more_before_pick;
    uint64_t rest_of_stretch; /* from the picked byte on */
} line;

/* The distance to the next picked byte, from the present one or from the start of the line. */
static uint64_t pick_next(uint64_t stretch) {
    line.random = pp_hash_number(line.random ? line.random : pp_now(), (uintptr_t)&line);
    uint64_t place = (line.random >> 32) * stretch >> 32;
    uint64_t distance = line.rest_of_stretch + place;
    line.rest_of_stretch = stretch - place;
    return distance;
}

bool pp_sample_block(struct pp_block *block) {
    uint64_t stretch = pp.header->heap_sample_bytes;
    if (block->size >= stretch)
        return true;
    uint64_t distance =
        line.random ? pp_bytes_before_pick + line.more_before_pick : pick_next(stretch);
    for (; distance < block->size; distance += pick_next(stretch))
        block->picks++;
    distance -= block->size;
    pp_bytes_before_pick = distance < stretch ? distance : stretch;
    line.more_before_pick = distance - pp_bytes_before_pick;
    return block->picks;
}
