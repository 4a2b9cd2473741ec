/* What the handlers of lock calls share. calls.c makes the wrappers from them. */
#ifndef PROFPLUG_RUNTIME_LOCK_CALLS_H
#define PROFPLUG_RUNTIME_LOCK_CALLS_H

#include "code/wrappers.h"
#include "locks/waiting.h"

#include <errno.h>
#include <threads.h>

/* The families in wrapped_calls.def. A C11 mutex is a pthread mutex with other result codes. */
enum pp_lock_api {
    PP_API_MUTEX,
    PP_API_RWLOCK,
    PP_API_SPINLOCK,
    PP_API_C11_MUTEX,
    PP_API_SEMAPHORE,
};

PP_INLINE void *pp_subject_of(const struct pp_call *call) {
    return (void *)call->arguments[0];
}

/* Whether every acquisition is counted, and not only those that wait. */
PP_INLINE bool pp_counts_holds(void) {
    return pp.counting & PP_WORD_LOCK;
}

PP_INLINE bool pp_took_lock(long result, enum pp_lock_api api) {
    return (int)result == 0 || (api == PP_API_MUTEX && (int)result == EOWNERDEAD);
}

PP_INLINE enum pp_wait_result pp_result_of_wait(long result, enum pp_lock_api api) {
    int error = api == PP_API_SEMAPHORE ? errno : (int)result;
    if (pp_took_lock(result, api))
        return PP_WAIT_SUCCEEDED;
    return error == (api == PP_API_C11_MUTEX ? thrd_timedout : ETIMEDOUT) ? PP_WAIT_TIMED_OUT
                                                                          : PP_WAIT_FAILED;
}

/* The two records that taking a lock adds to: the lock's own, and that of the call's path. */
struct pp_attempt {
    struct pp_lock *lock;
    struct pp_lock_use *use; /* null if there is no room to record it */
};

/* Finds or adds both records, for the lock at ADDRESS and the path at PLACE. */
struct pp_attempt pp_attempt_at(void *address, enum pp_lock_family family, enum pp_lock_mode mode,
                                struct pp_place place);

/* The same for the path of the call that CALLER made. */
PP_INLINE struct pp_attempt pp_attempt_of_call(void *address, enum pp_lock_family family,
                                               enum pp_lock_mode mode,
                                               const struct pp_caller *caller) {
    struct pp_lock *lock = pp_find_lock(address, family);
    struct pp_lock_use *use =
        pp_likely(lock) ? pp_record_of_call(caller, PP_INDEX_LOCK_USE + mode, lock->live_class)
                        : NULL;
    if (pp_likely(use))
        return (struct pp_attempt){lock, use};
    return pp_attempt_at(address, family, mode, pp_place_of(caller));
}

/* The thread is about to release the lock at ADDRESS. */
void pp_before_release(void *address, enum pp_lock_family family, const struct pp_caller *caller);

/* ---- conditions.c ---- */

/* DEADLINE may be null. */
long pp_wait_on_condition(const struct pp_call *call, const struct timespec *deadline);
long pp_signal_condition(const struct pp_call *call, bool wakes_all);

/* ---- semaphores.c ---- */

/* DEADLINE is the position of that argument, or 0 if the call has none. */
long pp_take_semaphore(const struct pp_call *call, int deadline);
long pp_try_semaphore(const struct pp_call *call);
long pp_post_semaphore(const struct pp_call *call);

#endif
