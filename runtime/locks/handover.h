/* A handover is a release, a signal or a post while another thread waits. The giver notes who it is
   and where, so that the waiter, once it wakes, knows what it was waiting for. */
#ifndef PROFPLUG_RUNTIME_HANDOVER_H
#define PROFPLUG_RUNTIME_HANDOVER_H

#include "locks/held.h"
#include "wall/journal.h"

enum { PP_RECENT_HANDOVERS = 14 };

struct pp_handover {
    const struct pp_seat *seat;
    struct pp_node *node; /* where the lock was taken, if that is known; else where it was given */
    pp_ticks from, to;
};

/* A lock's pp_lock.handovers. The one long hold that many waited behind outlasts their own. */
struct pp_handovers {
    uint32_t count;
    struct pp_handover longest_dropped, recent[PP_RECENT_HANDOVERS];
};

/* False only if glibc has no thread asleep on the lock, in this process or another. That covers
   those that take a mutex back within a condition wait. A spinlock does not tell. */
PP_INLINE bool pp_may_be_awaited(void *address, enum pp_lock_family family) {
    enum { FUTEX_USED = 2 };
    const pthread_rwlock_t *rwlock = address;
    if (family == PP_FAMILY_MUTEX)
        return (unsigned)pp_load(&((const pthread_mutex_t *)address)->__data.__lock) > 1;
    if (family == PP_FAMILY_RWLOCK)
        return (rwlock->__data.__wrphase_futex | rwlock->__data.__writers_futex) & FUTEX_USED;
    const struct pp_lock *lock = pp_search_locks(address, family);
    return lock && pp_has_waiters(lock);
}

/* From now on LOCK's handovers are kept. They always are while `wall` is counted. */
void pp_keep_handovers(struct pp_lock *lock);

/* The thread is about to release the lock at ADDRESS. */
void pp_hand_over(void *address, enum pp_lock_family family, const struct pp_caller *caller);

/* It is about to signal or post. */
void pp_note_signal(struct pp_lock *lock, const struct pp_caller *caller, pp_ticks now);

/* Stores those of LOCK's handovers that came after SINCE, newest first, with no part of a hold
   before it. Returns how many there are. */
size_t pp_handovers_since(const struct pp_lock *lock, pp_ticks since,
                          struct pp_handover found[PP_RECENT_HANDOVERS + 1]);

/* Records what the holders of LOCK did during WAIT, or the thread that last signalled it. */
void pp_explain_by_holders(struct pp_stretch *wait, const struct pp_lock *lock);
void pp_explain_by_signaller(struct pp_stretch *wait, const struct pp_lock *lock);

#endif
