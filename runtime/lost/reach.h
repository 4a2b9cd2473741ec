/* Which blocks can be reached from given words, by a pointer to any of their bytes. Any aligned
   word that looks like such a pointer counts as one. No other thread may run meanwhile. */
#ifndef PROFPLUG_RUNTIME_LOST_REACH_H
#define PROFPLUG_RUNTIME_LOST_REACH_H

#include "heap/memory.h"
#include "heap/word_set.h"

struct pp_range {
    uintptr_t start, end;
};

struct pp_reach {
    struct pp_area_reader reader;
    struct pp_area *areas; /* by address */
    size_t area_count, area_capacity;
    const struct pp_area *recent_area;

    /* `unreached` has the words of the blocks not yet reached. `later_words` has every word of
       every block except its first, which shows where blocks begin and end. Blocks that overlap, as
       with a pool inside another, thus count as one. */
    struct pp_word_set unreached, later_words;
    /* Words in which a block ends part way, and whose other bytes are left over from a freed
       block. */
    struct pp_word_set stale_ends;
    struct pp_word_set examined_pages, written_pages;
    struct pp_range *unread; /* blocks that were reached, and have yet to be read */
    size_t unread_count, block_count;
};

/* Reads the areas and the table of blocks, which must be locked. Returns PP_SEARCHED or what it
   lacked. The memory is never given back: the process is ending. */
enum pp_search pp_begin_reach(struct pp_reach *reach);
enum pp_search pp_end_reach(struct pp_reach *reach);

void pp_reach_from_word(struct pp_reach *reach, uintptr_t word);

/* Follows the words of RANGE as roots, except those in a block or in EXCEPT, which may be null.
   IS_ALLOCATORS says that the allocator keeps its free lists there. */
void pp_reach_from_range(struct pp_reach *reach, struct pp_range range,
                         const struct pp_word_set *except, bool is_allocators);

/* The first that ends above ADDRESS, or null. */
const struct pp_area *pp_area_above(struct pp_reach *reach, uintptr_t address);

#endif
