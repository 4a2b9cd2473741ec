/* The list of locks that the calling thread holds, and what is recorded when one is taken or
   released. A lock's figures change while it is held, so only readers need atomic operations. */
#ifndef PROFPLUG_RUNTIME_HELD_H
#define PROFPLUG_RUNTIME_HELD_H

#include "locks/table.h"
#include "trace/trace.h"

/* pp_lock.queue has two parts. The low bits count the waiters. The high bits hold the sum of the
   times at which waits ended, less the times at which they began. Adding waiters * now to that
   gives the total waiting so far. So a holder reads it at each end of its hold, and the difference
   is the waiting that it caused. */
enum { PP_WAITER_BITS = 16 };

PP_INLINE bool pp_has_waiters(const struct pp_lock *lock) {
    return (uint16_t)__atomic_load_n(&lock->queue, __ATOMIC_RELAXED);
}

PP_INLINE uint64_t pp_waiting_until(const struct pp_lock *lock, pp_ticks now) {
    uint64_t queue = __atomic_load_n(&lock->queue, __ATOMIC_RELAXED);
    uint64_t waiters = (uint16_t)queue;
    return queue - waiters + (waiters * now << PP_WAITER_BITS);
}

/* ---- The list ---- */

/* Moves SEAT to a list twice the size, or gives it its first. Within the critical section. */
bool pp_grow_held(struct pp_seat *seat);

/* Whether the entry is void, because another thread has unlocked or destroyed its lock. */
bool pp_is_void(const struct pp_held *held);

/* Drops the void entries among the newest few. */
void pp_drop_void_held(void);

/* The calling thread's entry for LOCK if it holds that exclusively, else null. */
PP_INLINE struct pp_held *pp_own_hold_of(const struct pp_lock *lock) {
    struct pp_held_locks *held = pp_local.held;
    bool is_own = lock->owner == pp_local.tid && lock->held_at < held->count &&
                  held->entries[lock->held_at].lock == pp_ref_to(lock);
    return is_own ? &held->entries[lock->held_at] : NULL;
}

/* The same if it holds a read lock. */
struct pp_held *pp_shared_hold_of(const struct pp_lock *lock);

/* The same in either mode. */
PP_INLINE struct pp_held *pp_find_held(const struct pp_lock *lock) {
    struct pp_held *entry = pp_own_hold_of(lock);
    return pp_likely(entry) || !lock->readers ? entry : pp_shared_hold_of(lock);
}

/* Call it with 1 before changing the list and with -1 after, so that a signal handler can tell that
   the list is half changed. */
PP_INLINE void pp_count_held_edit(int change) {
    pp_in_order();
    pp_local.held_edits += change;
    pp_in_order();
}

/* Puts the list's last entry in the place of another, which is about to be removed. */
void pp_move_last_held(struct pp_held *place);

PP_INLINE void pp_remove_held(struct pp_held *entry) {
    struct pp_held_locks *held = pp_local.held;
    pp_assert(held->count);
    if (pp_unlikely(entry != &held->entries[held->count - 1]))
        pp_move_last_held(entry);
    held->count--;
}

/* Makes sure that LOCK can be added: there is room, and no entry from a hold whose end was
   missed. */
bool pp_make_room_for_held(struct pp_lock *lock, enum pp_lock_mode mode);

/* ---- Taking and releasing ---- */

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

PP_INLINE void pp_count_acquisition(struct pp_lock *lock, struct pp_lock_use *use,
                                    enum pp_lock_mode mode) {
    use->locked++;
    pp_add_total(&lock->totals.locked, 1, mode);
    if (pp_unlikely(lock->last_owner != pp_local.tid)) {
        pp_add_total(&lock->totals.changed, lock->last_owner != 0, mode);
        lock->last_owner = pp_local.tid;
    }
}

/* Pass this for a time, and the clock is read only if the time turns out to be needed. */
#define PP_THIS_MOMENT ((pp_ticks)-1)

/* LOCK has been taken, at time SINCE. It is listed in any case, but counted only if IS_COUNTED. */
PP_INLINE void pp_note_acquired(struct pp_lock *lock, struct pp_lock_use *use,
                                enum pp_lock_mode mode, pp_ticks since, bool is_counted) {
    if (is_counted)
        pp_count_acquisition(lock, use, mode);
    bool seems_held = mode == PP_EXCLUSIVE && pp_unlikely(lock->owner);
    struct pp_held *again =
        seems_held && lock->kind == PP_LOCK_RECURSIVE ? pp_own_hold_of(lock) : NULL;
    if (again) {
        again->levels++;
        return;
    }
    if (pp_unlikely(seems_held || pp_local.held->count == pp_local.held->capacity) &&
        !pp_make_room_for_held(lock, mode))
        return;

    since = since == PP_THIS_MOMENT ? pp_now() : since;
    struct pp_held entry = {
        pp_ref_to(lock), pp_ref_to(use), since, pp_waiting_until(lock, since), 1, mode, is_counted};
    struct pp_held_locks *held = pp_local.held;
    uint32_t index = held->count;
    pp_assert(index < held->capacity);
    pp_count_held_edit(1);
    held->entries[index].lock = entry.lock;
    held->entries[index].use = entry.use;
    if (mode == PP_EXCLUSIVE)
        lock->owner = pp_local.tid;
    else if (pp_shared_add(&lock->readers, 1) == 1)
        __atomic_store_n(&lock->waiting_blamed, entry.earlier_waiting, __ATOMIC_RELAXED);
    lock->held_at = index;
    pp_in_order();
    held->count++;
    pp_in_order();
    held->entries[index] = entry; /* only now is it safe from a signal handler's own locks */
    pp_count_held_edit(-1);
    if (is_counted)
        pp_trace_pair(PP_EVENT_ACQUIRE, entry.lock, entry.use, since);
}

/* Counts the hold that ENTRY ends, and the waiting that it caused. Readers that hold together share
   the blame: each takes what has built up since the last one left. */
PP_INLINE void pp_count_hold(struct pp_lock *lock, const struct pp_held *entry,
                             enum pp_lock_mode mode) {
    struct pp_lock_use *use = pp_record_at(entry->use, PP_LOCK_USE);
    pp_ticks now = pp_now();
    pp_ticks lasted = now > entry->since ? now - entry->since : 0;
    pp_add_total(&lock->totals.hold, lasted, mode);
    pp_keep_longest(&lock->totals.longest_hold, lasted);
    use->hold += lasted;
    pp_add_to_histogram(pp_record_at(use->holds, PP_HISTOGRAM), lasted);

    uint64_t waiting = pp_waiting_until(lock, now);
    uint64_t earlier = mode == PP_EXCLUSIVE
                           ? entry->earlier_waiting
                           : __atomic_exchange_n(&lock->waiting_blamed, waiting, __ATOMIC_RELAXED);
    if (pp_unlikely((int64_t)(waiting - earlier) > 0))
        use->blame += (waiting - earlier) >> PP_WAITER_BITS;
    pp_trace_pair(PP_EVENT_RELEASE, entry->lock, entry->use, now);
}

/* LOCK, whose entry is ENTRY, is about to be released. MODE is the entry's: a caller that knows it
   in advance gets shorter code. */
PP_INLINE void pp_note_released(struct pp_lock *lock, struct pp_held *entry,
                                enum pp_lock_mode mode) {
    pp_assert(entry->lock == pp_ref_to(lock) && entry->mode == mode && entry->levels);
    if (pp_unlikely(entry->levels > 1)) {
        entry->levels--;
        return;
    }
    if (pp_likely(entry->counted && (pp.counting & PP_WORD_LOCK)))
        pp_count_hold(lock, entry, mode);
    pp_count_held_edit(1);
    if (mode == PP_EXCLUSIVE)
        lock->owner = 0;
    else
        pp_shared_add(&lock->readers, -1);
    pp_remove_held(entry);
    pp_count_held_edit(-1);
}

/* The thread is about to release the lock at ADDRESS, whose record shows no hold of its own. This
   ends a hold that pp_assume_lock gave to an earlier lock at that address. */
void pp_end_mistaken_hold(const void *address, enum pp_lock_family family);

/* Reports `exit_locked` for each lock that the calling thread holds as it ends. */
void pp_report_locks_still_held(void);

#endif
