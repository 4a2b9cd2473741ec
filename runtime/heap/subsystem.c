/* `mem` and `mem:sample`: heap blocks and mappings. */
#include "paths/subsystem.h"

#include "heap/blocks.h"
#include "heap/history.h"
#include "heap/levels.h"
#include "heap/mappings.h"
#include "heap/memory.h"
#include "paths/tally.h"

#define HEAP_COUNTER(name, description, kind)                                                      \
    { name, description, "mem", PP_MEM_WORDS, PP_HEAP, PP_UNIT_BYTES, kind, PP_WORD_MEM_SAMPLE }

static const struct pp_counter_row counters[] = {
    HEAP_COUNTER("MEM_TOTAL", "Heap allocated", PP_COUNTER_SUM),
    HEAP_COUNTER("MEM_LIVE", "Heap not freed", PP_COUNTER_LEVEL),
    HEAP_COUNTER("MEM_MAX", "Largest heap block", PP_COUNTER_MAXIMUM),
    HEAP_COUNTER("MEM_PEAK", "Heap at its peak", PP_COUNTER_AT_PEAK),
    {"MAP_LIVE", "Mappings not unmapped", "mem", PP_MEM_WORDS, PP_MAPPED, PP_UNIT_BYTES,
     PP_COUNTER_LEVEL, 0},
    {0},
};

/* A forked child's recording has none of the blocks that it inherits. */
static void begin_recording(void) {
    pp_forget_memory_record();
    if (pp.counting & PP_MEM_WORDS)
        pp_add_memory_record(pp.is_forked_child);
}

static void prepare(uint32_t coming) {
    if ((coming & PP_MEM_WORDS) && !(pp.counting & PP_MEM_WORDS)) {
        pp_add_memory_record(true);
        pp_restart_heap_history();
    }
}

static void stop(uint32_t going) {
    if ((going & PP_MEM_WORDS) && !(pp.counting & PP_MEM_WORDS))
        pp_memory->is_partial = true;
}

static void reset(void) {
    pp_forget_blocks();
    pp_reset_heap_peak();
    pp_remove_mappings(0, UINTPTR_MAX, UINT64_MAX);
    pp_reset_peak(&pp.header->mapped);
}

/* No block is live, though a gauge still has those whose end is in some thread's batch. A batch's
   room lay below the old peak. */
static void reset_record(void *record, enum pp_type type) {
    struct pp_gauge *gauge = record;
    if (type == PP_HEAP_HISTORY)
        PP_ZERO_FROM(struct pp_heap_history, record, levels);
    else if (type == PP_HEAP_BATCH)
        ((struct pp_heap_batch *)record)->room = INT32_MIN;
    else if (type == PP_GAUGE && gauge->resource == PP_HEAP)
        gauge->level.peak = 0;
}

static void end_thread(struct pp_seat *seat) {
    (void)seat;
    pp_end_heap_thread();
}

const struct pp_subsystem pp_heap_subsystem = {
    .counters = counters,
    .begin_recording = begin_recording,
    .prepare = prepare,
    .stop = stop,
    .reset = reset,
    .reset_record = reset_record,
    .end_thread = end_thread,
    .after_exit = pp_measure_memory,
};
