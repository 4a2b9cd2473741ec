#include "locks/held.h"

#include "base/text.h"
#include "paths/problems.h"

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

void pp_move_last_held(struct pp_held *place) {
    struct pp_held_locks *held = pp_local.held;
    const struct pp_held *last = &held->entries[held->count - 1];
    /* A signal handler's locks may have moved the list to a larger one since PLACE was found. */
    if (place < held->entries || place >= last)
        return;
    if (!pp_is_void(last))
        ((struct pp_lock *)pp_at(last->lock))->held_at = (uint32_t)(place - held->entries);
    *place = *last;
}

static void drop_void_among_last(uint32_t count) {
    struct pp_held_locks *held = pp_local.held;
    if (pp_local.held_edits) /* the entry being added or removed only looks void */
        return;
    pp_count_held_edit(1);
    for (uint32_t i = held->count; i && count; count--)
        if (pp_is_void(&held->entries[--i]))
            pp_remove_held(&held->entries[i]);
    pp_count_held_edit(-1);
}

void pp_drop_void_held(void) {
    drop_void_among_last(RECENT_ENTRIES);
}

bool pp_make_room_for_held(struct pp_lock *lock, enum pp_lock_mode mode) {
    const struct pp_held_locks *held = pp_local.held;
    struct pp_held *stale = mode == PP_EXCLUSIVE ? pp_own_hold_of(lock) : NULL;
    if (stale) {
        pp_count_held_edit(1);
        pp_remove_held(stale);
        pp_count_held_edit(-1);
    }
    if (held->count < held->capacity)
        return true;
    drop_void_among_last(held->count);
    pp_enter_critical();
    bool has_room = held->count <= held->capacity / 2 || pp_grow_held(pp_local.seat) ||
                    held->count < held->capacity;
    pp_use_seat(pp_local.seat);
    pp_leave_critical();
    pp_lose(PP_LOSS_LOCKS, !has_room);
    return has_room;
}

static bool is_shared_hold(const struct pp_held *entry, const struct pp_lock *lock) {
    return entry->lock == pp_ref_to(lock) && entry->mode == PP_SHARED;
}

/* `held_at` is that of the lock's latest reader. Trying it first keeps a thread that holds
   thousands of read locks from searching them all. */
struct pp_held *pp_shared_hold_of(const struct pp_lock *lock) {
    struct pp_held_locks *held = pp_local.held;
    uint32_t likeliest = pp_load(&lock->held_at);
    if (likeliest < held->count && is_shared_hold(&held->entries[likeliest], lock))
        return &held->entries[likeliest];
    for (uint32_t i = held->count; i--;)
        if (is_shared_hold(&held->entries[i], lock))
            return &held->entries[i];
    return NULL;
}

static struct pp_held *hold_at(const void *address, enum pp_lock_family family) {
    struct pp_held_locks *held = pp_local.held;
    for (uint32_t i = held->count; i--;) {
        const struct pp_lock *lock = pp_at(held->entries[i].lock);
        if (lock->name.address == (uintptr_t)address && pp_family_of(lock->kind) == family)
            return &held->entries[i];
    }
    return NULL;
}

/* The critical section keeps a waiter from giving the record to the new lock meanwhile. */
void pp_end_mistaken_hold(const void *address, enum pp_lock_family family) {
    if (pp_local.held_edits || !hold_at(address, family))
        return;
    pp_enter_critical();
    struct pp_held *entry = hold_at(address, family); /* a signal handler may have moved it */
    if (entry && pp_is_void(entry))
        pp_remove_held(entry);
    else if (entry)
        pp_note_released(pp_at(entry->lock), entry, entry->mode);
    pp_leave_critical();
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
