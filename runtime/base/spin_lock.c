#include "base/spin_lock.h"

#include <time.h>

enum { SPINS = 16, YIELDS = 64, NAPS = 10000, NAP_NS = 20000 };

/* In the end it sleeps, since a real-time thread never yields to a holder of lower priority. Naps
   are counted and not timed, since the whole process may have been stopped meanwhile. */
bool pp_await_spin_lock(pp_spin_lock *lock) {
    for (unsigned tries = 0; !pp_try_spin_lock(lock); tries++) {
        pp_spin_lock taken = PP_SPIN_TAKEN;
        if (tries >= SPINS + YIELDS + NAPS)
            __atomic_compare_exchange_n(lock, &taken, PP_SPIN_STUCK, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
        if (pp_load(lock) == PP_SPIN_STUCK)
            return false;
        if (tries >= SPINS + YIELDS)
            pp_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
        else if (tries >= SPINS)
            pp_syscall(SYS_sched_yield);
    }
    return true;
}
