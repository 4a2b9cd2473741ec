/* A lock for work that is too brief to be worth blocking signals. A signal handler may therefore
   stop the holder, as a garbage collector's does, or jump out and leave the lock taken. So nobody
   waits for it for ever. */
#ifndef PROFPLUG_RUNTIME_SPIN_LOCK_H
#define PROFPLUG_RUNTIME_SPIN_LOCK_H

#include "base/system.h"

/* A zeroed one is free. */
typedef uint8_t pp_spin_lock;
enum { PP_SPIN_FREE, PP_SPIN_TAKEN, PP_SPIN_STUCK };

PP_INLINE bool pp_try_spin_lock(pp_spin_lock *lock) {
    pp_spin_lock expected = PP_SPIN_FREE;
    return __atomic_compare_exchange_n(lock, &expected, PP_SPIN_TAKEN, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

__attribute__((cold)) bool pp_await_spin_lock(pp_spin_lock *lock);

/* Returns false after about a second. Later tries then fail at once, until the holder lets go. */
PP_INLINE bool pp_take_spin_lock(pp_spin_lock *lock) {
    return pp_likely(pp_try_spin_lock(lock)) || pp_await_spin_lock(lock);
}

PP_INLINE void pp_free_spin_lock(pp_spin_lock *lock) {
    pp_publish(lock, PP_SPIN_FREE);
}

#endif
