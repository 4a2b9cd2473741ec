/* The time that the calling thread spends waiting for a lock or on a condition. */
#ifndef PROFPLUG_RUNTIME_WAITING_H
#define PROFPLUG_RUNTIME_WAITING_H

#include "locks/table.h"

struct pp_wait {
    struct pp_lock *lock;
    struct pp_lock_use *use;
    pp_ticks since;
    bool is_counted;
};

enum pp_wait_result { PP_WAIT_SUCCEEDED, PP_WAIT_TIMED_OUT, PP_WAIT_FAILED };

struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed);

/* Returns the time at which it ended. */
pp_ticks pp_end_wait(const struct pp_wait *wait, enum pp_wait_result result);

/* ---- Blame under lock:contended, where a holder knows nothing of its lock until it lets go ----
 */

enum { PP_WAITER_COUNT_BITS = 10 };

/* How many threads wait for locks, by a hash of the address. */
extern uint32_t pp_waiter_counts[1 << PP_WAITER_COUNT_BITS] __attribute__((visibility("hidden")));

PP_INLINE uint32_t *pp_waiter_count_for(uintptr_t address) {
    return &pp_waiter_counts[(uint32_t)address * 0x9e3779b1 >> (32 - PP_WAITER_COUNT_BITS)];
}

PP_INLINE bool pp_may_have_waiters(const void *address) {
    return __atomic_load_n(pp_waiter_count_for((uintptr_t)address), __ATOMIC_RELAXED);
}

struct pp_blame {
    pp_ref lock_class;
    pp_ticks waiting;
};

/* The waiting that has built up for the lock at ADDRESS, which the thread is about to release. */
struct pp_blame pp_take_blame(void *address, enum pp_lock_family family);

/* Charges it to the path of CALLER. The lock may be gone by now. */
void pp_charge_blame(struct pp_blame blame, const struct pp_caller *caller);

#endif
