/* The locks that the calling thread holds, and the hot path of taking and releasing one. A lock's
   figures are updated while it is held, so only readers need atomic operations. */
#ifndef PROFPLUG_RUNTIME_HELD_H
#define PROFPLUG_RUNTIME_HELD_H

#include "locks/table.h"

/* pp_lock.queue packs the number of waiters, in its low bits, with the sum of the times at which
   waits ended less those at which they began. From these follows all the waiting done up to any
   moment, so a holder learns what it cost others from one reading at each end of its hold. */
enum { PP_WAITER_BITS = 16 };

/* pp_held.counted. The hot path leaves a path's first release to the general form, which notes
   where that came. */
enum { PP_UNCOUNTED, PP_COUNTED, PP_COUNTED_FIRST };

PP_INLINE bool pp_has_waiters(const struct pp_lock *lock) {
    return (uint16_t)__atomic_load_n(&lock->queue, __ATOMIC_RELAXED);
}

PP_INLINE uint64_t pp_waiting_until(const struct pp_lock *lock, pp_ticks now) {
    uint64_t queue = __atomic_load_n(&lock->queue, __ATOMIC_RELAXED);
    uint64_t waiters = (uint16_t)queue;
    return queue - waiters + (waiters * now << PP_WAITER_BITS);
}

/* Moves SEAT to a list twice the size, or gives it its first. Within the critical section. */
bool pp_grow_held(struct pp_seat *seat);

/* Drops the latest entries for locks that another thread has unlocked or destroyed. */
void pp_drop_void_held(void);

bool pp_is_void(const struct pp_held *held);

struct pp_held *pp_search_held(const struct pp_lock *lock);

/* The calling thread's entry for LOCK if it holds that exclusively, else null. */
PP_INLINE struct pp_held *pp_own_hold_of(const struct pp_lock *lock) {
    struct pp_held_locks *held = pp_local.held;
    bool is_own = lock->owner == pp_local.tid && lock->held_at < held->count &&
                  held->entries[lock->held_at].lock == pp_ref_to(lock);
    return pp_likely(is_own) ? &held->entries[lock->held_at] : NULL;
}

/* The same in either mode. */
PP_INLINE struct pp_held *pp_find_held(const struct pp_lock *lock) {
    struct pp_held *entry = pp_own_hold_of(lock);
    return entry || !lock->readers ? entry : pp_search_held(lock);
}

PP_INLINE void pp_add_total(uint64_t *total, uint64_t amount, enum pp_lock_mode mode) {
    if (mode == PP_EXCLUSIVE)
        *total += amount;
    else
        pp_shared_add(total, amount);
}

PP_INLINE void pp_keep_longest(pp_ticks *longest, pp_ticks ticks) {
    pp_ticks known = __atomic_load_n(longest, __ATOMIC_RELAXED);
    while (pp_unlikely(ticks > known) &&
           !__atomic_compare_exchange_n(longest, &known, ticks, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

PP_INLINE void pp_count_held_edit(int change) {
    pp_in_order();
    pp_local.held_edits += change;
    pp_in_order();
}

PP_INLINE void pp_count_acquisition(struct pp_lock *lock, struct pp_lock_use *use,
                                    enum pp_lock_mode mode) {
    use->locked++;
    pp_add_total(&lock->totals.locked, 1, mode);
    if (pp_unlikely(lock->last_owner != pp_local.tid)) {
        pp_add_total(&lock->totals.changed, lock->last_owner != 0, mode);
        lock->last_owner = pp_local.tid;
    }
}

/* There must be room, unless the entry REPLACES one that LOCK already has. */
PP_INLINE void pp_list_held(struct pp_lock *lock, struct pp_held entry, bool replaces) {
    struct pp_held_locks *held = pp_local.held;
    uint32_t index = replaces ? lock->held_at : held->count;
    struct pp_held *place = &held->entries[index];
    entry.earlier_waiting = pp_waiting_until(lock, entry.since);
    pp_count_held_edit(1);
    place->lock = entry.lock;
    place->use = entry.use;
    if (entry.mode == PP_EXCLUSIVE) {
        lock->owner = pp_local.tid;
        lock->held_at = index;
    } else if (pp_shared_add(&lock->readers, 1) == 1) {
        __atomic_store_n(&lock->waiting_blamed, entry.earlier_waiting, __ATOMIC_RELAXED);
    }
    pp_in_order();
    held->count += !replaces;
    pp_in_order();
    *place = entry; /* only now is it safe from a signal handler's own locks */
    pp_count_held_edit(-1);
}

/* LOCK has just been taken, at time NOW. It is held in any case, but counted only if IS_COUNTED. */
void pp_note_acquired(struct pp_lock *lock, struct pp_lock_use *use, enum pp_lock_mode mode,
                      pp_ticks now, bool is_counted);

/* The half of counting a hold that must come before the release. Returns how long it lasted.
   Readers that hold together share the blame: each takes what has built up since one last left. */
PP_INLINE pp_ticks pp_charge_hold_to_lock(struct pp_lock *lock, const struct pp_held *entry,
                                          enum pp_lock_mode mode, pp_ticks now) {
    pp_ticks lasted = now > entry->since ? now - entry->since : 0;
    pp_add_total(&lock->totals.hold, lasted, mode);
    pp_keep_longest(&lock->totals.longest_hold, lasted);

    uint64_t waiting = pp_waiting_until(lock, now);
    uint64_t earlier = mode == PP_EXCLUSIVE
                           ? entry->earlier_waiting
                           : __atomic_exchange_n(&lock->waiting_blamed, waiting, __ATOMIC_RELAXED);
    if (pp_unlikely((int64_t)(waiting - earlier) > 0))
        ((struct pp_lock_use *)pp_at(entry->use))->blame += (waiting - earlier) >> PP_WAITER_BITS;
    return lasted;
}

PP_INLINE void pp_charge_hold_to_path(struct pp_lock_use *use, pp_ticks lasted) {
    use->hold += lasted;
    pp_add_to_histogram(pp_at(use->holds), lasted);
}

/* LOCK, whose entry is ENTRY, is about to be released. */
void pp_note_released(struct pp_lock *lock, struct pp_held *entry);

/* The thread is ending. */
void pp_report_locks_still_held(void);

#endif
