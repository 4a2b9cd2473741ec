#include "locks/held.h"

#include "base/text.h"
#include "paths/problems.h"
#include "trace/trace.h"

enum { FIRST_CAPACITY = 7, RECENT_ENTRIES = 16 };

bool pp_grow_held(struct pp_seat *seat) {
    const struct pp_held_locks *old = seat->held;
    uint32_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    struct pp_held_locks *held = pp_begin_record(sizeof *held + capacity * sizeof *held->entries);
    if (!held)
        return false;
    held->capacity = capacity;
    held->count = old ? old->count : 0;
    if (old)
        pp_copy(held->entries, old->entries, old->count * sizeof *old->entries);
    seat->held = pp_finish(held, PP_HELD_LOCKS);
    pp_publish(&seat->thread->held_locks, pp_ref_of(held));
    return true;
}

bool pp_is_void(const struct pp_held *held) {
    const struct pp_lock *lock = pp_at(held->lock);
    if (held->mode == PP_SHARED)
        return !lock->readers;
    return lock->owner != pp_local.tid || &pp_local.held->entries[lock->held_at] != held;
}

/* The last entry takes the place of the one that goes. */
static void remove_entry(struct pp_held *entry) {
    struct pp_held_locks *held = pp_local.held;
    const struct pp_held *last = &held->entries[held->count - 1];
    if (entry != last) {
        struct pp_lock *moved = pp_at(last->lock);
        if (moved->owner == pp_local.tid && &held->entries[moved->held_at] == last)
            moved->held_at = (uint32_t)(entry - held->entries);
        *entry = *last;
    }
    held->count--;
}

static void drop_void_among_last(uint32_t count) {
    struct pp_held_locks *held = pp_local.held;
    if (pp_local.held_edits) /* the entry being added or removed only looks void */
        return;
    pp_count_held_edit(1);
    for (uint32_t i = held->count; i && count; count--)
        if (pp_is_void(&held->entries[--i]))
            remove_entry(&held->entries[i]);
    pp_count_held_edit(-1);
}

void pp_drop_void_held(void) {
    drop_void_among_last(RECENT_ENTRIES);
}

static bool make_room(void) {
    const struct pp_held_locks *held = pp_local.held;
    drop_void_among_last(held->count);
    pp_enter_critical();
    bool has_room = held->count <= held->capacity / 2 || pp_grow_held(pp_local.seat) ||
                    held->count < held->capacity;
    pp_use_seat(pp_local.seat);
    pp_leave_critical();
    pp_lose(PP_LOSS_LOCKS, !has_room);
    return has_room;
}

void pp_note_acquired(struct pp_lock *lock, struct pp_lock_use *use, enum pp_lock_mode mode,
                      pp_ticks now, bool is_counted) {
    if (is_counted)
        pp_count_acquisition(lock, use, mode);
    struct pp_held *again = mode == PP_EXCLUSIVE ? pp_own_hold_of(lock) : NULL;
    if (again && lock->kind == PP_LOCK_RECURSIVE) {
        again->levels++;
        return;
    }
    if (!again && pp_local.held->count == pp_local.held->capacity && !make_room())
        return;
    uint16_t counted = !is_counted ? PP_UNCOUNTED : use->released ? PP_COUNTED : PP_COUNTED_FIRST;
    struct pp_held entry = {pp_ref_to(lock), pp_ref_to(use), now, 0, 1, mode, counted};
    pp_list_held(lock, entry, again);
    if (is_counted)
        pp_trace_pair(PP_EVENT_ACQUIRE, entry.lock, entry.use, now);
}

void pp_note_released(struct pp_lock *lock, struct pp_held *entry) {
    if (entry->levels > 1) {
        entry->levels--;
        return;
    }
    if (entry->counted && (pp.counting & PP_WORD_LOCK)) {
        pp_ticks now = pp_now();
        pp_charge_hold_to_path(pp_at(entry->use),
                               pp_charge_hold_to_lock(lock, entry, entry->mode, now));
        pp_trace_pair(PP_EVENT_RELEASE, entry->lock, entry->use, now);
    }
    pp_count_held_edit(1);
    if (entry->mode == PP_EXCLUSIVE)
        lock->owner = 0;
    else
        pp_shared_add(&lock->readers, -1);
    remove_entry(entry);
    pp_count_held_edit(-1);
}

struct pp_held *pp_search_held(const struct pp_lock *lock) {
    struct pp_held_locks *held = pp_local.held;
    for (uint32_t i = held->count; i--;)
        if (held->entries[i].lock == pp_ref_of(lock) && held->entries[i].mode == PP_SHARED)
            return &held->entries[i];
    return NULL;
}

void pp_report_locks_still_held(void) {
    const struct pp_held_locks *held = pp_local.held;
    for (const struct pp_held *entry = held->entries; entry < held->entries + held->count;
         entry++) {
        const struct pp_lock *lock = pp_at(entry->lock);
        const struct pp_lock_use *use = pp_at(entry->use);
        struct pp_step step = {.lock = lock->name, .node = use->node};
        if (!pp_is_void(entry) && (pp.counting & PP_WORD_LOCK))
            pp_report_problem(PP_EXIT_LOCKED, -1, &step, 1);
    }
}
