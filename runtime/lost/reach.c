#include "lost/reach.h"

#include "base/text.h"
#include "heap/blocks.h"
#include "heap/former_blocks.h"

#include <sys/param.h>

enum { FIRST_AREAS = 512, PAGE_BATCH = 256, CHUNK_ALIGNMENT = 16 };

struct source {
    bool is_root, is_allocators;
    const struct pp_word_set *except;
};

/* An outgrown array is not unmapped, since it may itself be among the areas that were read. */
static bool read_areas(struct pp_reach *reach) {
    for (struct pp_area area; pp_next_area(&reach->reader, &area);) {
        if (reach->area_count == reach->area_capacity) {
            reach->area_capacity = MAX(FIRST_AREAS, 4 * reach->area_capacity);
            struct pp_area *larger = pp_map_pages(reach->area_capacity * sizeof area);
            if (!larger)
                return false;
            pp_copy(larger, reach->areas, reach->area_count * sizeof area);
            reach->areas = larger;
        }
        pp_copy(&reach->areas[reach->area_count++], &area, sizeof area);
    }
    return true;
}

static void add_block(void *context, uintptr_t address, struct pp_block block) {
    struct pp_reach *reach = context;
    uintptr_t end = address + MAX(block.size, 1);
    pp_change_words(&reach->unreached, address, end, true);
    pp_change_words(&reach->later_words, (address | (PP_WORD_SIZE - 1)) + 1, end, true);
    if (end % PP_WORD_SIZE && pp_has_word(pp_former_blocks(), end))
        pp_change_words(&reach->stale_ends, end - 1, end, true);
    reach->block_count++;
}

enum pp_search pp_begin_reach(struct pp_reach *reach) {
    if (!pp_open_areas(&reach->reader))
        return PP_SEARCH_LACKED_PROC;
    enum pp_search outcome = PP_SEARCH_LACKED_MEMORY;
    reach->unreached.is_private = reach->later_words.is_private = true;
    reach->examined_pages.is_private = reach->written_pages.is_private = true;
    if (read_areas(reach)) {
        pp_visit_blocks(add_block, reach);
        reach->unread = pp_map_pages((reach->block_count + 1) * sizeof *reach->unread);
    }
    if (reach->reader.has_failed || !reach->reader.offset)
        outcome = PP_SEARCH_LACKED_PROC;
    else if (reach->unread && !reach->unreached.is_wrong && !reach->later_words.is_wrong)
        return PP_SEARCHED;
    pp_close_areas(&reach->reader);
    return outcome;
}

enum pp_search pp_end_reach(struct pp_reach *reach) {
    pp_close_areas(&reach->reader);
    return reach->unreached.is_wrong || reach->written_pages.is_wrong ? PP_SEARCH_LACKED_MEMORY
                                                                      : PP_SEARCHED;
}

const struct pp_area *pp_area_above(struct pp_reach *reach, uintptr_t address) {
    const struct pp_area *recent = reach->recent_area;
    if (recent && address - recent->start < recent->end - recent->start)
        return recent;
    size_t low = 0, high = reach->area_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reach->areas[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return reach->recent_area = low < reach->area_count ? &reach->areas[low] : NULL;
}

/* glibc points to a free chunk by its header, whose first word the block below it may be using. */
static bool may_be_chunk_header(const struct pp_reach *reach, uintptr_t address, uintptr_t end) {
    return address % CHUNK_ALIGNMENT == 0 && address + PP_WORD_SIZE == end &&
           pp_has_word(&reach->later_words, address);
}

__attribute__((noinline)) static void reach_block(struct pp_reach *reach, uintptr_t address,
                                                  bool is_from_allocator) {
    uintptr_t start = pp_last_word_outside(&reach->later_words, address);
    uintptr_t end = pp_next_word_outside(&reach->later_words, address + PP_WORD_SIZE);
    if ((is_from_allocator && may_be_chunk_header(reach, address, end)) ||
        reach->unreached.is_wrong)
        return;
    pp_change_words(&reach->unreached, start, end, false);
    reach->unread[reach->unread_count++] = (struct pp_range){start, end};
}

/* Whether WORD points into a block not yet reached. Following it takes three loads that are likely
   to miss the cache, so they are prefetched together. */
PP_INLINE bool leads_on(const struct pp_reach *reach, uintptr_t word) {
    uintptr_t address = word & PP_ADDRESS_MASK;
    if (!pp_leaf_of(&reach->unreached, address))
        return false;
    __builtin_prefetch((const char *)address);
    __builtin_prefetch((const char *)address + PP_UNIT);
    __builtin_prefetch((const char *)address + 2 * (size_t)PP_UNIT);
    __builtin_prefetch((const void *)((uintptr_t)pp_leaf_of(&reach->later_words, address) +
                                      pp_group_in_leaf(address) * sizeof(uint64_t)));
    return pp_has_word(&reach->unreached, address);
}

PP_INLINE void follow(struct pp_reach *reach, uintptr_t word, bool is_from_allocator) {
    if (leads_on(reach, word))
        reach_block(reach, word & PP_ADDRESS_MASK, is_from_allocator);
}

static void read_words(struct pp_reach *reach, uintptr_t start, uintptr_t end,
                       const struct source *source) {
    for (; !source->is_root && start < end; start += PP_WORD_SIZE)
        if (leads_on(reach, *(const uintptr_t *)start) &&
            (start + PP_WORD_SIZE < end || !pp_has_word(&reach->stale_ends, start)))
            reach_block(reach, *(const uintptr_t *)start & PP_ADDRESS_MASK, false);
    for (uintptr_t group = start - start % PP_GROUP_SIZE; start < end && group < end;
         group += PP_GROUP_SIZE) {
        uint64_t wanted =
            ~(pp_word_group(&reach->unreached, group) | pp_word_group(&reach->later_words, group) |
              (source->except ? pp_word_group(source->except, group) : 0));
        for (; wanted; wanted &= wanted - 1) {
            uintptr_t address = group + PP_WORD_SIZE * (uintptr_t)__builtin_ctzll(wanted);
            if (address >= start && address < end)
                follow(reach, *(const uintptr_t *)address, source->is_allocators);
        }
    }
}

static bool may_hold_pointers(const struct pp_area *area, uint64_t page) {
    if (page & PP_PAGE_GUARD)
        return false;
    return (page & (PP_PAGE_PRESENT | PP_PAGE_SWAPPED)) &&
           (area->is_shared || !(page & PP_PAGE_OF_FILE));
}

/* The sets of pages are word sets in which one word stands for each page. */
static uintptr_t word_for(uintptr_t page) {
    return (page >> __builtin_ctzll(pp_page_size)) * PP_WORD_SIZE;
}

/* Asks about a run of AREA's pages that has PAGE in it. */
__attribute__((noinline)) static void examine_pages(struct pp_reach *reach,
                                                    const struct pp_area *area, uintptr_t page) {
    uint64_t states[PAGE_BATCH];
    uintptr_t batch = page & ~(PAGE_BATCH * pp_page_size - 1);
    uintptr_t start = MAX(batch, area->start & ~(pp_page_size - 1)),
              end = MIN(batch + PAGE_BATCH * pp_page_size, area->end);
    long size = (long)((end - start) / pp_page_size * sizeof *states);
    bool is_known = pp_syscall(SYS_pread64, reach->reader.pagemap, states, size,
                               start / pp_page_size * sizeof *states) == size;
    pp_change_words(&reach->examined_pages, word_for(start), word_for(end), true);
    for (const uint64_t *state = states; start < end; state++, start += pp_page_size)
        if (is_known ? may_hold_pointers(area, *state) : pp_is_readable(start))
            pp_change_words(&reach->written_pages, word_for(start), word_for(start) + 1, true);
}

/* Reads only pages that have been written. An area may be huge and hardly used. Besides, touching
   an absent page is fatal if it is a guard, and hangs if userfaultfd is to fill it. */
static void read_pages(struct pp_reach *reach, const struct pp_area *area, struct pp_range range,
                       const struct source *source) {
    for (uintptr_t page = range.start & ~(pp_page_size - 1); page < range.end;
         page += pp_page_size) {
        if (!pp_has_word(&reach->examined_pages, word_for(page)))
            examine_pages(reach, area, page);
        if (pp_has_word(&reach->written_pages, word_for(page)))
            read_words(reach, MAX(page, range.start), MIN(page + pp_page_size, range.end), source);
    }
}

/* Even a block may have pages that cannot be read, such as the guard of a coroutine's stack. */
static void read_range(struct pp_reach *reach, struct pp_range range, const struct source *source) {
    const struct pp_area *area = NULL;
    while (range.start < range.end && (area = pp_area_above(reach, range.start)) &&
           area->start < range.end) {
        struct pp_range part = {MAX(range.start, area->start), MIN(range.end, area->end)};
        range.start = part.end;
        bool is_written =
            area->anonymous || area->swapped || (area->is_shared && area->is_writable);
        if (area->is_readable && is_written)
            read_pages(reach, area, part, source);
    }
}

static void read_reached_blocks(struct pp_reach *reach) {
    static const struct source block = {0};
    while (reach->unread_count)
        read_range(reach, reach->unread[--reach->unread_count], &block);
}

void pp_reach_from_word(struct pp_reach *reach, uintptr_t word) {
    follow(reach, word, false);
    read_reached_blocks(reach);
}

void pp_reach_from_range(struct pp_reach *reach, struct pp_range range,
                         const struct pp_word_set *except, bool is_allocators) {
    range.start = pp_round_up(range.start, PP_WORD_SIZE);
    range.end = MIN(range.end, PP_ADDRESS_MASK) & ~(uintptr_t)(PP_WORD_SIZE - 1);
    read_range(reach, range, &(struct source){true, is_allocators, except});
    read_reached_blocks(reach);
}
