/* Resident memory, mappings, and the heap's history. */
#include "model/merge.h"

#include "base/pool.h"
#include "reader/resident.h"

#include <sys/param.h>

static void merge_mapping(struct merge *merge, const struct pp_mapping *mapping) {
    const struct pp_gauge *gauge = recording_get(merge->recording, mapping->gauge, PP_GAUGE);
    struct path_mappings wanted = {.path =
                                       gauge ? resolve_path(&merge->resolver, gauge->node) : NULL};
    struct path_mappings *sum = MAP_INTERN(&merge->process->memory.mappings, &wanted, bytes);
    sum->bytes += (int64_t)(mapping->end - mapping->start);
    sum->resident += (int64_t)mapping->resident;
}

/* Adds one path's levels to a history whose slots are 2^shift ticks long. The record's own slots
   may be shorter. Slots after the record's last one get the final level, `last`. */
static void add_levels(const struct memory *memory, struct heap_history *history,
                       const struct pp_heap_history *record, unsigned shift, int64_t last) {
    unsigned halvings = MIN(shift - MIN(record->shift, shift), 16);
    size_t count = MIN(record->count, PP_HEAP_HISTORY_SLOTS);
    for (size_t i = 0; i < memory->moment_count; i++) {
        size_t slot = ((i + 1) << halvings) - 1;
        history->levels[i] +=
            slot < count && i + 1 < memory->moment_count ? record->levels[slot] : last;
    }
}

static void merge_histories(struct merge *merge, pp_ticks start) {
    enum { LARGEST_SHIFT = 62 };
    const struct recording *recording = merge->recording;
    const struct list *records = &recording->records[PP_HEAP_HISTORY];
    struct memory *memory = &merge->process->memory;
    if (!records->count)
        return;
    struct pp_heap_history whole = *(const struct pp_heap_history *)records->items[0];
    start = MIN(MAX(start, recording->header.start.ticks), recording->end);
    pp_ticks elapsed = recording->end - start;
    unsigned first_shift = MIN(whole.shift, LARGEST_SHIFT), shift = first_shift;
    while (elapsed >> shift > PP_HEAP_HISTORY_SLOTS)
        shift++;
    memory->history_start_ns = recording_moment_ns(recording, start);
    memory->slot_ns = recording_ns(recording, INT64_C(1) << shift);
    memory->moment_count = (elapsed >> shift) + 1;
    memory->busy_moments =
        MIN(((uint64_t)whole.count >> (shift - first_shift)) + 1, memory->moment_count);
    add_levels(memory, &memory->whole, &whole, shift, recording->header.heap.value);
    LIST_EACH (const struct pp_heap_history, record, records) {
        const struct pp_gauge *gauge = recording_get(recording, record->gauge, PP_GAUGE);
        if (!gauge || !merge_selects_node(merge, gauge->node))
            continue;
        struct heap_history wanted = {.path = resolve_path(&merge->resolver, gauge->node)};
        add_levels(memory, MAP_INTERN(&memory->histories, &wanted, levels), record, shift,
                   gauge->level.value);
    }
}

static void merge_lost_blocks(struct merge *merge) {
    RECORD_EACH (struct pp_tally, tally, merge->recording, PP_TALLY) {
        if (tally->resource != PP_LOST || !tally->count || !merge_selects_node(merge, tally->node))
            continue;
        struct lost_blocks lost = {resolve_path(&merge->resolver, tally->node),
                                   (int64_t)tally->count, tally->value};
        list_add(&merge->process->memory.lost, POOL_COPY(lost));
    }
}

void merge_memory(struct merge *merge) {
    struct recorded_memory recorded = recording_memory(merge->recording);
    struct memory *memory = &merge->process->memory;
    const struct pp_memory *whole = &recorded.whole;
    memory->search = whole->search <= PP_SEARCH_IN_HEAP_CALL ? whole->search : PP_NOT_SEARCHED;
    memory->is_partial = whole->is_partial;
    memory->large_bytes = whole->large_bytes;
    memory->break_bytes = whole->break_bytes;
    /* With --thread only part of the heap is counted, which cannot be compared with resident
       memory. */
    memory->is_measured = whole->is_measured && !merge->model->selection.thread;
    memory->resident = whole->resident;
    LIST_EACH (const struct pp_mapping, mapping, &recorded.mappings)
        merge_mapping(merge, mapping);
    merge_histories(merge, whole->history_start);
    if (memory->search == PP_SEARCHED)
        merge_lost_blocks(merge);
}
