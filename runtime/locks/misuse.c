#include "locks/misuse.h"

#include "locks/held.h"
#include "locks/unrecorded.h"
#include "paths/problems.h"

#include <linux/futex.h>

enum {
    READERS_SHIFT = 3,         /* in glibc's __readers */
    INCONSISTENT = 0x7fffffff, /* glibc's __owner of a robust mutex whose holder died */
    NOT_RECOVERABLE = INCONSISTENT - 1,
};

void pp_report_misuse(enum pp_problem_kind kind, void *address, enum pp_lock_family family,
                      const struct pp_caller *caller) {
    if (!(pp.counting & PP_WORD_LOCK))
        return;
    struct pp_place place = pp_place_of(caller);
    const struct pp_lock *lock = pp_lock_at(address, family, place);
    if (!lock)
        return;
    struct pp_step step = {.lock = lock->name, .node = pp_ref_of(place.node)};
    const struct pp_held *own = pp_find_held(lock);
    if (own)
        step.holder = ((const struct pp_lock_use *)pp_at(own->use))->node;
    pp_report_problem(kind, -1, &step, 1);
}

static bool is_own_tid(int tid) {
    return tid == pp_local.tid || (tid && tid == pp_local.tid_before_fork);
}

static bool is_held_unseen(void *address, enum pp_lock_family family, const struct pp_lock *lock) {
    if (family == PP_FAMILY_MUTEX) {
        int owner = ((pthread_mutex_t *)address)->__data.__owner;
        return is_own_tid(owner) || owner == INCONSISTENT;
    }
    if (family == PP_FAMILY_SPINLOCK) /* it keeps no owner */
        return !(lock && lock->owner) && pp_load((const int *)address) != PP_FREE_SPINLOCK;
    const struct __pthread_rwlock_arch_t *rwlock = &((pthread_rwlock_t *)address)->__data;
    unsigned word = pp_load(&rwlock->__readers);
    if (rwlock->__cur_writer)
        return is_own_tid(rwlock->__cur_writer);
    return word >> READERS_SHIFT > (lock ? lock->readers : 0);
}

void pp_check_unlisted_unlock(void *address, enum pp_lock_family family,
                              const struct pp_caller *caller) {
    pp_end_mistaken_hold(address, family);
    struct pp_lock *lock = pp_find_lock(address, family);
    bool is_held = is_held_unseen(address, family, lock);
    bool is_plain_mutex = family == PP_FAMILY_MUTEX && !((pthread_mutex_t *)address)->__data.__kind;
    if (family == PP_FAMILY_SPINLOCK || (is_plain_mutex && !is_held))
        pp_void_unrecorded_holds(address);
    if (is_held)
        return;
    pp_report_misuse(PP_UNLOCK_NOT_HELD, address, family, caller);
    /* These kinds do not check the owner, so the unlock will succeed and end the real holder's
       hold. */
    bool obeys = lock && !(lock->flags & ~PP_LOCK_PROCESS_SHARED) &&
                 (lock->kind == PP_LOCK_MUTEX || lock->kind == PP_LOCK_ADAPTIVE ||
                  lock->kind == PP_LOCK_SPINLOCK);
    if (obeys)
        lock->owner = 0;
}

bool pp_check_destroy(void *address, enum pp_lock_family family, const struct pp_caller *caller) {
    const struct pp_lock *lock = pp_find_lock(address, family);
    bool is_locked = lock && (lock->owner || lock->readers);
    if (family == PP_FAMILY_MUTEX) {
        const struct __pthread_mutex_s *mutex = &((pthread_mutex_t *)address)->__data;
        bool holder_died = (mutex->__kind & PP_MUTEX_ROBUST) && !(mutex->__lock & FUTEX_TID_MASK);
        is_locked = mutex->__owner && mutex->__owner != NOT_RECOVERABLE && !holder_died;
    }
    if (is_locked) {
        pp_void_unrecorded_holds(address);
        pp_report_misuse(PP_DESTROY_LOCKED, address, family, caller);
    }
    return is_locked;
}
