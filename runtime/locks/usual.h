/* The hot path of locks: a known call path takes a known, free lock for itself alone, and releases
   it before any that it took earlier. calls.c has the general form, for whatever these decline. */
#ifndef PROFPLUG_RUNTIME_USUAL_LOCKS_H
#define PROFPLUG_RUNTIME_USUAL_LOCKS_H

#include "code/wrappers.h"
#include "locks/held.h"
#include "locks/order.h"

/* Whether locks are counted, not traced, and timed by the processor's counter. */
PP_INLINE bool pp_only_counts_locks(void) {
    return (pp.counting & (PP_WORD_LOCK | PP_WORD_TRACE)) == PP_WORD_LOCK &&
           !pp.uses_monotonic_clock;
}

/* Never a robust, shared or priority mutex, since those have no mark. */
PP_INLINE struct pp_lock *pp_usual_lock_at(void *address, enum pp_lock_family family) {
    return pp_has_place_for_mark(family) ? pp_marked_lock(address, family)
                                         : pp_search_locks(address, family);
}

PP_INLINE bool pp_try_deeper_level(struct pp_lock *lock, struct pp_lock_use *use,
                                   pp_real_function *try, void *address) {
    struct pp_held *entry = lock->kind == PP_LOCK_RECURSIVE ? pp_own_hold_of(lock) : NULL;
    if (!entry || (int)try((long)address) != 0)
        return false;
    pp_count_acquisition(lock, use, PP_EXCLUSIVE);
    entry->levels++;
    return true;
}

/* Returns whether it took the lock, by calling TRY. */
PP_INLINE bool pp_try_usual_lock(void *address, enum pp_lock_family family, pp_real_function *try,
                                 const struct pp_caller *caller) {
    struct pp_lock *lock = pp_usual_lock_at(address, family);
    pp_ref lock_class =
        pp_likely(lock && pp_family_of(lock->kind) == family) ? lock->live_class : 0;
    if (pp_unlikely(!lock_class || !pp_only_counts_locks()))
        return false;
    struct pp_lock_use *use =
        pp_record_of_call(caller, PP_INDEX_LOCK_USE + PP_EXCLUSIVE, lock_class);
    if (pp_unlikely(!use))
        return false;
    if (pp_unlikely(lock->owner))
        return pp_try_deeper_level(lock, use, try, address);
    if (pp_local.held->count) {
        if (pp_unlikely(pp_local.held->count == pp_local.held->capacity))
            return false;
        pp_check_order(lock, use);
    }
    if (pp_unlikely((int)try((long)address) != 0))
        return false;
    pp_count_acquisition(lock, use, PP_EXCLUSIVE);
    struct pp_held entry = {pp_ref_to(lock), pp_ref_to(use), pp_read_counter(), 0, 1,
                            PP_EXCLUSIVE,    PP_COUNTED};
    pp_list_held(lock, entry, false);
    return true;
}

/* The lock at ADDRESS if pp_usual_unlock can release it, else null. */
PP_INLINE struct pp_lock *pp_usual_unlock_of(void *address, enum pp_lock_family family) {
    struct pp_lock *lock = pp_usual_lock_at(address, family);
    const struct pp_held *entry = pp_likely(lock) ? pp_own_hold_of(lock) : NULL;
    bool is_usual = entry && lock->held_at + 1 == pp_local.held->count &&
                    entry->counted == PP_COUNTED && pp_only_counts_locks();
    return is_usual ? lock : NULL;
}

/* The thread's own figures wait until the lock is free, so that others wait no longer for them. */
PP_INLINE long pp_usual_unlock(struct pp_lock *lock, pp_real_function *unlock, void *address) {
    struct pp_held_locks *held = pp_local.held;
    struct pp_held *entry = &held->entries[lock->held_at];
    if (pp_unlikely(entry->levels > 1)) {
        entry->levels--;
        return unlock((long)address);
    }
    struct pp_lock_use *use = pp_at(entry->use);
    pp_ticks lasted = pp_charge_hold_to_lock(lock, entry, PP_EXCLUSIVE, pp_read_counter());
    pp_count_held_edit(1);
    lock->owner = 0;
    held->count--;
    pp_count_held_edit(-1);
    long result = unlock((long)address);
    pp_charge_hold_to_path(use, lasted);
    return result;
}

#endif
