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

/* What pp_lock.handovers points to. Besides the latest it keeps the longest that was dropped,
   because the short holds of many waiters would push out the long one that they all waited for. */
struct pp_handovers {
    uint32_t count;
    struct pp_handover longest_dropped, recent[PP_RECENT_HANDOVERS];
};

/* Returns false only if no thread, in any process, is asleep on the lock. It reads glibc's own
   state, so it also sees threads that are retaking a mutex within a condition wait. A spinlock
   shows no waiters, so for that it asks the runtime's record. */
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

/* The thread is about to signal a condition or post a semaphore. */
void pp_note_signal(struct pp_lock *lock, const struct pp_caller *caller, pp_ticks now);

/* Stores LOCK's handovers that came after SINCE, newest first, and returns their number. A hold
   that began earlier is cut to start at SINCE. */
size_t pp_handovers_since(const struct pp_lock *lock, pp_ticks since,
                          struct pp_handover found[PP_RECENT_HANDOVERS + 1]);

/* Records what the holders of LOCK did during WAIT, or the thread that last signalled it. */
void pp_explain_by_holders(struct pp_stretch *wait, const struct pp_lock *lock);
void pp_explain_by_signaller(struct pp_stretch *wait, const struct pp_lock *lock);

#endif
