/* Every word of the process is a root, unless it is known not to be: it lies in a block, in one
   that was freed, below a stack pointer, or in the runtime's own memory. So a doubt can hide a
   leak, but cannot invent one. */
#include "lost/lost.h"

#include "code/objects.h"
#include "heap/blocks.h"
#include "heap/former_blocks.h"
#include "heap/mappings.h"
#include "lost/reach.h"
#include "paths/counters.h"
#include "paths/thread.h"

#include <dlfcn.h>
#include <sys/param.h>

static const struct pp_counter_row counter = {"MEM_LOST",
                                              "Heap that nothing points to",
                                              "mem:lost",
                                              PP_WORD_MEM_LOST,
                                              PP_LOST,
                                              PP_UNIT_BYTES,
                                              PP_COUNTER_AT_EXIT,
                                              0};

static PP_PER_RECORDING struct pp_map tallies; /* by the gauge of MEM_LIVE */
static PP_PER_RECORDING struct pp_lost_totals totals;

/* Leaves the unused part of a stack, below SP, out of the roots. Only a stack that libc or the
   kernel made is sure to have an area to itself. So a coroutine's, or one that the program
   supplied, is read whole. */
static void drop_dead_stack(struct pp_reach *reach, const struct pp_thread_start *start,
                            uintptr_t sp) {
    struct pp_area *area = (struct pp_area *)pp_area_above(reach, sp);
    if (!area || sp < area->start)
        return;
    bool is_own_stack = area->kind == PP_AREA_THREAD_STACK && sp <= start->stack_top &&
                        start->stack_top - area->start <= start->stack_size;
    if (is_own_stack || area->kind == PP_AREA_MAIN_STACK)
        area->start = sp;
}

/* libc keeps the stacks of finished threads for later ones. While it does, the thread's variables
   are still at the top, and say where its frames were. */
static void drop_finished_stack(struct pp_reach *reach, const struct pp_seat *seat,
                                const struct pp_still_thread *threads) {
    const struct pp_thread_start *start = seat->start;
    const struct pp_area *area = pp_area_above(reach, (uintptr_t)start);
    if (!area || area->kind != PP_AREA_THREAD_STACK || !area->is_readable ||
        (uintptr_t)start < area->start || (uintptr_t)(start + 1) > area->end)
        return;
    for (; threads; threads = threads->next)
        if (threads->start == start)
            return;
    if (start->routine == seat->start_routine &&
        start->stack_top - area->start < (uintptr_t)start - area->start)
        drop_dead_stack(reach, start, start->stack_top);
}

static bool holds_allocators_variables(const struct pp_area *area) {
    struct dl_find_object allocator;
    return pp_find_object((const void *)pp_real[PP_CALL_malloc], &allocator) == 0 &&
           area->start >= (uintptr_t)allocator.dlfo_map_start &&
           area->start < (uintptr_t)allocator.dlfo_map_end;
}

/* Freed blocks are skipped only in the allocator's pools. Anywhere else their addresses may have
   been mapped again since. */
static void reach_from_part(struct pp_reach *reach, const struct pp_area *area,
                            struct pp_range range, bool is_pool) {
    if (range.start < range.end)
        pp_reach_from_range(reach, range, is_pool ? pp_former_blocks() : NULL,
                            is_pool || holds_allocators_variables(area));
}

static void reach_from_area(struct pp_reach *reach, const struct pp_area *area) {
    for (uintptr_t at = area->start; at < area->end;) {
        const struct pp_mapping *mapping = pp_mapping_above(at);
        uintptr_t start = mapping ? MIN(MAX(at, mapping->start), area->end) : area->end;
        uintptr_t end = mapping ? MIN(mapping->end, area->end) : area->end;
        if (area->kind != PP_AREA_OWN)
            reach_from_part(reach, area, (struct pp_range){at, start}, area->kind == PP_AREA_POOL);
        reach_from_part(reach, area, (struct pp_range){start, end}, mapping && !mapping->gauge);
        at = end;
    }
}

static void reach_from_roots(struct pp_reach *reach, const struct pp_still_thread *threads) {
    for (const struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        if (seat->thread->state == PP_THREAD_FINISHED && seat->start_routine)
            drop_finished_stack(reach, seat, threads);
    for (const struct pp_still_thread *thread = threads; thread; thread = thread->next)
        drop_dead_stack(reach, thread->start, thread->sp);
    for (const struct pp_still_thread *thread = threads; thread; thread = thread->next) {
        const uintptr_t *words = thread->registers;
        for (size_t i = 0; i < thread->registers_size / sizeof *words; i++)
            pp_reach_from_word(reach, words[i]);
        pp_reach_from_word(reach, thread->sp); /* its stack may be a block */
    }
    for (size_t i = 0; i < reach->area_count; i++)
        reach_from_area(reach, &reach->areas[i]);
}

static void charge_if_lost(void *context, uintptr_t address, struct pp_block block) {
    const struct pp_reach *reach = context;
    if (block.picks || !pp_has_word(&reach->unreached, address))
        return;
    struct pp_tally *tally = pp_map_get(&tallies, block.gauge);
    if (!tally) {
        const struct pp_gauge *gauge = pp_at(block.gauge);
        struct pp_tally first = {.record.type = PP_TALLY, .node = gauge->node, .resource = PP_LOST};
        tally = pp_add_record(&tallies, block.gauge, &first.record, sizeof first, sizeof first);
        totals.paths += tally != NULL;
    }
    if (!tally) {
        pp_lose(PP_LOSS_BLOCKS, 1);
        return;
    }
    tally->count++;
    tally->value += (int64_t)block.size;
    totals.bytes += block.size;
}

enum pp_search pp_charge_lost_blocks(const struct pp_still_thread *threads) {
    /* Its pointers must not be taken for the program's. */
    struct pp_reach *reach = pp_map_pages(sizeof *reach);
    if (!reach)
        return PP_SEARCH_LACKED_MEMORY;
    pp_enter_critical();
    enum pp_search outcome = pp_begin_reach(reach);
    if (outcome == PP_SEARCHED) {
        if (reach->block_count) /* a sanitizer has its own heap, and terabytes of shadow memory */
            reach_from_roots(reach, threads);
        outcome = pp_end_reach(reach);
    }
    if (outcome == PP_SEARCHED) {
        pp_visit_blocks(charge_if_lost, reach);
        pp_describe_counter(&counter, false);
    }
    pp_leave_critical();
    return outcome;
}

struct pp_lost_totals pp_lost_totals(void) {
    return totals;
}
