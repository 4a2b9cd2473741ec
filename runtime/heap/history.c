#include "heap/history.h"

#include "base/clock.h"
#include "heap/memory.h"

enum {
    FIRST_SLOT_US = 4000,
    /* A path gets a history once it holds FAIR_BYTES, and one part in 2^FAIR_SHIFT of the heap. */
    FAIR_BYTES = 1024,
    FAIR_SHIFT = 12,
};

static PP_PER_RECORDING struct pp_map histories;
static PP_PER_RECORDING struct pp_heap_history *whole;
static PP_PER_RECORDING pp_ticks slot_end;

static uint16_t first_shift(void) {
    return (uint16_t)(63 - __builtin_clzll(pp_microseconds(FIRST_SLOT_US) | 1));
}

/* Starts a history whose first COUNT slots are zero. */
static struct pp_heap_history *add_history(pp_ref gauge, unsigned shift, unsigned count) {
    struct pp_heap_history *history =
        pp_map_reserve(&histories) ? pp_begin_record(sizeof *history) : NULL;
    if (!history)
        return NULL;
    history->gauge = gauge;
    history->shift = (uint16_t)shift;
    history->count = (uint16_t)count;
    return pp_map_put(&histories, gauge + 1ULL, pp_finish(history, PP_HEAP_HISTORY));
}

static void extend(struct pp_heap_history *history, pp_ticks elapsed, int64_t level) {
    while (elapsed >> history->shift > PP_HEAP_HISTORY_SLOTS) {
        history->count /= 2;
        for (size_t i = 0; i < history->count; i++)
            history->levels[i] = history->levels[2 * i + 1];
        history->shift++;
    }
    while (history->count < elapsed >> history->shift) {
        history->levels[history->count] = level;
        pp_publish(&history->count, history->count + 1);
    }
}

static void extend_all(pp_ticks elapsed) {
    int64_t level = pp_load(&pp.header->heap.value);
    int64_t fair = level >> FAIR_SHIFT > FAIR_BYTES ? level >> FAIR_SHIFT : FAIR_BYTES;
    for (struct pp_record *record = NULL; (record = pp_next_record(record));) {
        const struct pp_gauge *gauge = (const struct pp_gauge *)record;
        if (record->type != PP_GAUGE || gauge->resource != PP_HEAP)
            continue;
        struct pp_heap_history *history = pp_map_get(&histories, pp_ref_to(gauge) + 1ULL);
        if (!history && gauge->level.value >= fair)
            history = add_history(pp_ref_to(gauge), whole->shift, whole->count);
        if (history)
            extend(history, elapsed, gauge->level.value);
    }
    extend(whole, elapsed, level);
}

void pp_extend_heap_history(pp_ticks now) {
    pp_enter_critical();
    pp_ticks start = pp_memory->history_start ? pp_memory->history_start : pp.header->start.ticks;
    if (!whole)
        whole = add_history(0, first_shift(), 0);
    if (whole && now > start && (now - start) >> whole->shift > whole->count) {
        extend_all(now - start);
        pp_refine_clock(false);
    }
    pp_publish(&slot_end, whole ? start + ((whole->count + 1ULL) << whole->shift) : UINT64_MAX);
    pp_leave_critical();
}

void pp_restart_heap_history(void) {
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&histories, entry));) {
        struct pp_heap_history *history = entry->value;
        history->count = 0;
        history->shift = first_shift();
    }
    pp_memory->history_start = pp_now();
    pp_publish(&slot_end, 0);
    pp_leave_critical();
}

bool pp_is_history_due(pp_ticks now) {
    return now >= pp_load(&slot_end);
}
