#include "heap/levels.h"

#include "base/clock.h"
#include "base/spin_lock.h"
#include "heap/history.h"
#include "heap/memory.h"
#include "paths/tally.h"

enum {
    /* A thread gets no batch before so many changes, which keeps a small program's peaks exact. */
    BUSY_CHANGES = 4096,
    /* All batches together stay below 1% of the peak, but each may always have a little. */
    PEAK_PARTS = 128,
    LEAST_BATCH = 4 << 10,
    LARGEST_BATCH = PP_LARGE_BLOCK / 4,
    NEGLIGIBLE_BYTES = 1024,
};

/* The header's copy shares its cache line with the level, which every thread writes. */
static PP_PER_RECORDING struct {
    _Alignas(PP_UNIT) int64_t bytes;
    pp_spin_lock lock;
    uint32_t batch_count;
} peak;

static __thread uint32_t changes_made;
static __thread uint32_t used_slots; /* a bit for each */
static __thread bool is_changing;    /* so a signal handler must not use the batch or the lock */

/* ---- Shared levels ---- */

/* Returns the level of the whole heap. */
static int64_t add_to_levels(pp_ref ref, int64_t count, int64_t bytes) {
    struct pp_gauge *gauge = pp_record_at(ref, PP_GAUGE);
    int64_t highest = pp_load(&peak.bytes);
    int64_t last_peak = pp_load(&gauge->last_peak);
    int64_t count_before = pp_load(&gauge->count), value_before = pp_load(&gauge->level.value);
    if (last_peak < highest &&
        __atomic_compare_exchange_n(&gauge->last_peak, &last_peak, highest, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED)) {
        gauge->count_at_peak = count_before;
        gauge->value_at_peak = value_before;
    }
    pp_shared_add(&gauge->count, count);
    pp_raise_level(&gauge->level, bytes);
    return pp_shared_add(&pp.header->heap.value, bytes);
}

/* A change that races with a new peak may be missing from that peak. So one that is large enough to
   matter takes the peak's lock. */
static void change_levels(pp_ref gauge, int64_t count, int64_t bytes, bool may_lock) {
    int64_t size = bytes < 0 ? -bytes : bytes;
    bool is_locked = may_lock && size > NEGLIGIBLE_BYTES &&
                     size > pp_load(&peak.bytes) / (4 * PEAK_PARTS) &&
                     pp_take_spin_lock(&peak.lock);
    if (add_to_levels(gauge, count, bytes) > pp_load(&peak.bytes) && bytes > 0) {
        is_locked = is_locked || (may_lock && pp_take_spin_lock(&peak.lock));
        int64_t level = pp_load(&pp.header->heap.value);
        if (level > peak.bytes)
            pp.header->heap.peak = peak.bytes = level;
    }
    if (is_locked)
        pp_free_spin_lock(&peak.lock);
    if (size >= PP_LARGE_BLOCK && size / (count < 0 ? -count : count) >= PP_LARGE_BLOCK)
        pp_shared_add(&pp_memory->large_bytes, bytes);
}

/* ---- The thread's batch ---- */

static void settle_slot(struct pp_heap_batch *batch, struct pp_heap_change *slot) {
    struct pp_heap_change change = *slot;
    *slot = (struct pp_heap_change){0};
    used_slots &= ~(1U << (slot - batch->slots));
    batch->bytes -= change.bytes;
    if (change.count || change.bytes)
        add_to_levels(change.gauge, change.count, change.bytes);
}

static void settle_all(struct pp_heap_batch *batch) {
    while (used_slots)
        settle_slot(batch, &batch->slots[__builtin_ctz(used_slots)]);
    pp_assert(batch->bytes == 0);
}

/* Gives the thread its batch, but only once. If pp_local lacks it later, that is because this is a
   signal handler, and the code that it interrupted is using the batch. */
static struct pp_heap_batch *take_batch(void) {
    struct pp_seat *seat = pp_local.seat;
    if (!seat || pp_local.batch_floor)
        return NULL;
    if (!seat->heap_batch && !pp_recording_is_full()) {
        pp_enter_critical();
        struct pp_heap_batch *batch = pp_begin_record(sizeof *batch);
        seat->heap_batch = batch ? pp_finish(batch, PP_HEAP_BATCH) : NULL;
        peak.batch_count++;
        pp_leave_critical();
    }
    /* The seat's last thread may have used it after its end, or jumped out of a change. */
    used_slots = 0;
    for (size_t i = 0; seat->heap_batch && i < PP_HEAP_BATCH_SLOTS; i++)
        settle_slot(seat->heap_batch, &seat->heap_batch->slots[i]);
    if (seat->heap_batch)
        seat->heap_batch->bytes = 0;
    return seat->heap_batch;
}

static int32_t clamp(int64_t value, int64_t least, int64_t most) {
    return (int32_t)(value < least ? least : value > most ? most : value);
}

/* Lets GAUGE's next changes go to the batch. */
static void open_slot(struct pp_heap_batch *batch, pp_ref ref) {
    const struct pp_gauge *gauge = pp_at(ref);
    int64_t highest = pp_load(&peak.bytes);
    int32_t most = clamp(highest / PEAK_PARTS / peak.batch_count, LEAST_BATCH, LARGEST_BATCH);
    struct pp_heap_change *slot = pp_slot_for(batch, ref);
    slot->gauge = ref;
    slot->room = clamp(gauge->level.peak - gauge->level.value, 0, most);
    used_slots |= 1U << (slot - batch->slots);
    batch->room = clamp(highest - pp_load(&pp.header->heap.value), -most, most);
    pp_local.batch_floor = -most;
}

/* Whether a change of BYTES may make a new peak, with the batch or without it, or leaves the shared
   level too far behind. */
static bool needs_whole_batch(const struct pp_heap_batch *batch, int64_t bytes) {
    int64_t level = pp_load(&pp.header->heap.value) + bytes;
    return (bytes > 0 && level + (batch->bytes > 0 ? batch->bytes : 0) > pp_load(&peak.bytes)) ||
           batch->bytes + bytes > batch->room || batch->bytes + bytes < pp_local.batch_floor;
}

void pp_change_heap_now(pp_ref gauge, int64_t count, int64_t bytes) {
    if (is_changing) {
        change_levels(gauge, count, bytes, false);
        return;
    }
    is_changing = true;
    pp_in_order();
    struct pp_heap_batch *batch = pp_local.heap_batch;
    pp_local.heap_batch = NULL;
    pp_ticks now = pp_now();
    bool is_history_due = pp_is_history_due(now);
    if (batch)
        settle_slot(batch, pp_slot_for(batch, gauge));
    if (batch && (is_history_due || needs_whole_batch(batch, bytes)))
        settle_all(batch);
    if (is_history_due)
        pp_extend_heap_history(now);
    change_levels(gauge, count, bytes, true);
    if (batch || (++changes_made >= BUSY_CHANGES && (batch = take_batch())))
        open_slot(batch, gauge);
    pp_in_order();
    pp_local.heap_batch = batch;
    is_changing = false;
}

void pp_end_heap_thread(void) {
    struct pp_heap_batch *batch = pp_local.heap_batch;
    pp_local.heap_batch = NULL;
    pp_in_order();
    if (batch)
        settle_all(batch);
}

void pp_reset_heap_peak(void) {
    pp.header->heap.peak = peak.bytes = 0;
}
