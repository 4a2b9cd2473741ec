#include "base/totals.h"

#include "base/clock.h"
#include "base/text.h"

const struct pp_total_kind pp_total_kinds[PP_TOTALS] = {
#define PP_TOTAL(name, word, measure) {#name, word, measure},
#include "base/totals.def"
};

static void add_record(uint64_t totals[PP_TOTALS], const struct pp_record *record) {
    const struct pp_node *node = (const struct pp_node *)record;
    const struct pp_tally *tally = (const struct pp_tally *)record;
    const struct pp_lock_use *use = (const struct pp_lock_use *)record;
    if (record->type == PP_NODE) {
        totals[PP_TOTAL_CALL_COUNT] += node->calls;
        totals[PP_TOTAL_CALL_TIME] += node->own_ticks > 0 ? (uint64_t)node->own_ticks : 0;
        totals[PP_TOTAL_PERF_TICKS] += node->cpu_ns;
    } else if (record->type == PP_TALLY) {
        totals[PP_TOTAL_FD_USED] += tally->resource == PP_DESCRIPTORS ? tally->count : 0;
        totals[PP_TOTAL_MEM_TOTAL] += tally->resource == PP_HEAP ? (uint64_t)tally->value : 0;
    } else if (record->type == PP_HEAP_BATCH) {
        totals[PP_TOTAL_MEM_LIVE] += (uint64_t)((const struct pp_heap_batch *)record)->bytes;
    } else if (record->type == PP_LOCK_USE && use->mode != PP_CONDITION) {
        totals[PP_TOTAL_LOCK_COUNT] += use->locked;
        totals[PP_TOTAL_LOCK_CONTENDED] += use->contended;
        totals[PP_TOTAL_LOCK_WAIT] += use->wait;
    }
}

static uint64_t value_of(const struct pp_level *level, uint64_t batched) {
    int64_t value = pp_load(&level->value) + (int64_t)batched;
    return value > 0 ? (uint64_t)value : 0;
}

void pp_read_totals(uint64_t totals[PP_TOTALS]) {
    pp_zero(totals, PP_TOTALS * sizeof *totals);
    for (struct pp_record *record = NULL; (record = pp_next_record(record));)
        add_record(totals, record);
    totals[PP_TOTAL_FD_LIVE] = value_of(&pp.header->descriptors, 0);
    totals[PP_TOTAL_MEM_LIVE] = value_of(&pp.header->heap, totals[PP_TOTAL_MEM_LIVE]);
    totals[PP_TOTAL_LOCK_WAIT] = pp_ticks_to_ns(totals[PP_TOTAL_LOCK_WAIT]);
    totals[PP_TOTAL_CALL_TIME] = pp_ticks_to_ns(totals[PP_TOTAL_CALL_TIME]);
    totals[PP_TOTAL_PERF_TICKS] /= pp.header->sample_ns;
}
