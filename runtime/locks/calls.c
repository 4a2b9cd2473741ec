/* The wrappers of lock calls. Each handler serves the rows of wrapped_calls.def that name it. */
#include "locks/calls.h"

#include "locks/handover.h"
#include "locks/held.h"
#include "locks/misuse.h"
#include "locks/naming.h"
#include "locks/order.h"
#include "locks/unrecorded.h"
#include "locks/usual.h"

#include <linux/futex.h>

PP_INLINE enum pp_lock_family family_of(const struct pp_call *call) {
    return call->api == PP_API_C11_MUTEX ? PP_FAMILY_MUTEX : (enum pp_lock_family)call->api;
}

struct pp_attempt pp_prepare_attempt(void *address, enum pp_lock_family family,
                                     enum pp_lock_mode mode, struct pp_place place) {
    struct pp_lock *lock = pp_lock_at(address, family, place);
    return (struct pp_attempt){lock, lock ? pp_use_at(place.node, lock, mode) : NULL};
}

PP_INLINE struct pp_attempt prepare_for(const struct pp_call *call, struct pp_node *node) {
    return pp_prepare_attempt(pp_subject_of(call), family_of(call), call->mode,
                              (struct pp_place){node, .names_lock = true});
}

PP_INLINE void push_unrecorded_hold(const struct pp_call *call) {
    pp_push_unrecorded_hold((struct pp_unrecorded_hold){pp_subject_of(call), call->caller->pc,
                                                        family_of(call), call->mode});
}

PP_INLINE pp_real_function *try_for(enum pp_lock_api api, enum pp_lock_mode mode) {
    return pp_real[api == PP_API_MUTEX       ? PP_CALL_pthread_mutex_trylock
                   : api == PP_API_C11_MUTEX ? PP_CALL_mtx_trylock
                   : api == PP_API_SPINLOCK  ? PP_CALL_pthread_spin_trylock
                   : mode == PP_SHARED       ? PP_CALL_pthread_rwlock_tryrdlock
                                             : PP_CALL_pthread_rwlock_trywrlock];
}

static long wait_for_lock(const struct pp_call *call, struct pp_attempt attempt, bool is_timed) {
    if (!attempt.use)
        return pp_pass_on(call);
    struct pp_wait wait = pp_begin_wait(attempt.lock, attempt.use, is_timed, NULL);
    long result = pp_pass_on(call);
    pp_ticks now = pp_end_wait(&wait, pp_result_of_wait(result, call->api));
    pp_count_wait(&wait, now - wait.since);
    if (wait.stretch)
        pp_explain_by_holders(wait.stretch, attempt.lock);
    if (pp_took_lock(result, call->api))
        pp_note_acquired(attempt.lock, attempt.use, attempt.use->mode, now, pp_counts_holds());
    return result;
}

static bool robust_mutex_would_wait(const pthread_mutex_t *mutex) {
    int holder = pp_load(&mutex->__data.__lock) & FUTEX_TID_MASK;
    bool is_recursive = (mutex->__data.__kind & PP_MUTEX_TYPE) == PP_LOCK_RECURSIVE;
    return holder && !(holder == pp_local.tid && is_recursive);
}

/* Takes the lock if that needs no wait, and returns whether the call is then over. A try can leave
   an unrecoverable robust mutex locked, so those are only looked at. */
PP_INLINE bool ends_without_wait(const struct pp_call *call, long *result) {
    const pthread_mutex_t *mutex = pp_subject_of(call);
    if (call->api != PP_API_MUTEX || pp_likely(!(mutex->__data.__kind & PP_MUTEX_ROBUST))) {
        *result = try_for(call->api, call->mode)(call->arguments[0]);
        return pp_took_lock(*result, call->api);
    }
    if (robust_mutex_would_wait(mutex))
        return false;
    *result = pp_pass_on(call);
    return true;
}

/* While `lock` is counted. NODE is the call's path. */
static long acquire(const struct pp_call *call, struct pp_node *node, bool is_timed) {
    struct pp_attempt attempt = prepare_for(call, node);
    if (pp_unlikely(!attempt.use))
        return pp_pass_on(call);
    if (pp_local.held->count)
        pp_check_order(attempt.lock, attempt.use);
    long result = 0;
    if (!ends_without_wait(call, &result))
        return wait_for_lock(call, attempt, is_timed);
    if (pp_took_lock(result, call->api))
        pp_note_acquired(attempt.lock, attempt.use, call->mode, pp_now(), pp_counts_holds());
    return result;
}

/* The hot paths hand over in registers, so that they need not keep a pp_call in memory. */
__attribute__((noinline)) static long lock_in_full(pp_real_function *real, long address,
                                                   const struct pp_caller *caller,
                                                   struct pp_node *node, int api, int mode) {
    return acquire(&(struct pp_call){real, {address}, caller, {api}, {mode}}, node, false);
}

__attribute__((noinline)) static long lock_after_wait(pp_real_function *real, long address,
                                                      struct pp_caller caller, int api, int mode) {
    struct pp_call call = {real, {address}, &caller, {api}, {mode}};
    return wait_for_lock(&call, prepare_for(&call, pp_node_of(&caller)), false);
}

PP_INLINE long lock_and_count(const struct pp_call *call) {
    struct pp_caller caller = *call->caller;
    struct pp_node *node = pp_node_of(&caller);
    if (call->mode == PP_EXCLUSIVE && pp_try_usual_lock(pp_subject_of(call), family_of(call),
                                                        try_for(call->api, PP_EXCLUSIVE), node))
        return 0;
    return lock_in_full(call->real, call->arguments[0], &caller, node, call->api, call->mode);
}

PP_INLINE long locks(const struct pp_call *call) {
    if (pp_counts_holds())
        return lock_and_count(call);
    long result = 0;
    if (pp_unlikely(!ends_without_wait(call, &result)))
        return lock_after_wait(call->real, call->arguments[0], *call->caller, call->api,
                               call->mode);
    if (pp_took_lock(result, call->api))
        push_unrecorded_hold(call);
    return result;
}

/* glibc refuses some bad deadlines even when the lock is free, which a try would hide. */
static long lock_by(const struct pp_call *call, clockid_t clock, long deadline) {
    const struct timespec *time = (const struct timespec *)deadline;
    bool is_refused =
        (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) ||
        (call->api == PP_API_RWLOCK && time && (unsigned long)time->tv_nsec >= 1000000000);
    if (is_refused)
        return pp_pass_on(call);
    if (pp_counts_holds())
        return acquire(call, pp_node_of(call->caller), true);
    long result = 0;
    if (!ends_without_wait(call, &result))
        return wait_for_lock(call, prepare_for(call, pp_node_of(call->caller)), true);
    if (pp_took_lock(result, call->api))
        push_unrecorded_hold(call);
    return result;
}

static long locks_until(const struct pp_call *call) {
    return lock_by(call, CLOCK_REALTIME, call->arguments[1]);
}

static long locks_until_on_clock(const struct pp_call *call) {
    return lock_by(call, (clockid_t)call->arguments[1], call->arguments[2]);
}

static long try_and_count(const struct pp_call *call) {
    struct pp_attempt attempt = prepare_for(call, pp_node_of(call->caller));
    long result = call->real(call->arguments[0]);
    if (attempt.use && pp_took_lock(result, call->api)) {
        pp_note_acquired(attempt.lock, attempt.use, call->mode, pp_now(), pp_counts_holds());
    } else if (attempt.use && pp_counts_holds() &&
               (int)result == (call->api == PP_API_C11_MUTEX ? thrd_busy : EBUSY)) {
        attempt.use->try_failed++;
        pp_shared_add(&attempt.lock->totals.try_failed, 1);
    }
    return result;
}

PP_INLINE long tries(const struct pp_call *call) {
    if (pp_counts_holds()) {
        struct pp_caller caller = *call->caller;
        return try_and_count(&(struct pp_call){
            call->real, {call->arguments[0]}, &caller, {call->api}, {call->mode}});
    }
    long result = call->real(call->arguments[0]);
    if (pp_took_lock(result, call->api))
        push_unrecorded_hold(call);
    return result;
}

void pp_before_release(void *address, enum pp_lock_family family, const struct pp_caller *caller) {
    pp_hand_over(address, family, caller);
    if (pp_pop_unrecorded_hold(address))
        return;
    struct pp_lock *lock = pp_find_lock(address, family);
    struct pp_held *entry = pp_likely(lock) ? pp_find_held(lock) : NULL;
    if (pp_unlikely(!entry))
        pp_check_unlisted_unlock(address, family, caller);
    else
        pp_note_released(lock, entry);
}

__attribute__((noinline)) static long unlock_in_full(pp_real_function *real, long address,
                                                     struct pp_caller caller,
                                                     enum pp_lock_family family) {
    pp_before_release((void *)address, family, &caller);
    return real(address);
}

PP_INLINE long unlocks(const struct pp_call *call) {
    void *address = pp_subject_of(call);
    bool is_plain = !pp_may_be_awaited(address, family_of(call));
    if (pp_counts_holds()) {
        struct pp_lock *lock = is_plain ? pp_usual_unlock_of(address, family_of(call)) : NULL;
        if (pp_likely(lock))
            return pp_usual_unlock(lock, call->real, address);
    } else if (pp_likely(is_plain && pp_pop_newest_unrecorded_hold(address))) {
        return call->real((long)address);
    }
    return unlock_in_full(call->real, (long)address, *call->caller, family_of(call));
}

/* Unless this call names the lock, its first use may know better. */
static long initializes(const struct pp_call *call) {
    long result = pp_pass_on(call);
    if ((int)result != 0)
        return result;
    pp_end_lock_at(pp_subject_of(call));
    if (!pp_counts_holds())
        return result;
    struct pp_place place = pp_place_of(call->caller);
    if (pp_place_names_lock(place))
        pp_add_lock(pp_subject_of(call), family_of(call), place);
    return result;
}

static long destroys(const struct pp_call *call) {
    bool is_reported = pp_check_destroy(pp_subject_of(call), family_of(call), call->caller);
    long result = pp_pass_on(call);
    if (call->api == PP_API_C11_MUTEX || (int)result == 0) /* mtx_destroy has no result */
        pp_end_lock_at(pp_subject_of(call));
    else if ((int)result == EBUSY && !is_reported)
        pp_report_misuse(PP_DESTROY_LOCKED, pp_subject_of(call), family_of(call), call->caller);
    return result;
}

static long forgets(const struct pp_call *call) {
    pp_end_lock_at(pp_subject_of(call));
    return pp_pass_on(call);
}

static long waits(const struct pp_call *call) {
    return pp_wait_on_condition(call, NULL);
}

static long waits_until(const struct pp_call *call) {
    return pp_wait_on_condition(call, (const struct timespec *)call->arguments[2]);
}

static long waits_until_on_clock(const struct pp_call *call) {
    return pp_wait_on_condition(call, (const struct timespec *)call->arguments[3]);
}

static long signals(const struct pp_call *call) {
    return pp_signal_condition(call, false);
}

static long broadcasts(const struct pp_call *call) {
    return pp_signal_condition(call, true);
}

static long takes_semaphore(const struct pp_call *call) {
    return pp_take_semaphore(call, false);
}

static long takes_semaphore_until(const struct pp_call *call) {
    return pp_take_semaphore(call, true);
}

/* Seating a thread is kept apart, since the arguments would have to be saved around it. */
#define PP_LOCK_CALL(name, handle, api, mode)                                                      \
    __attribute__((noinline, cold)) static long first_##name(long a, long b, long c, long d,       \
                                                             struct pp_caller caller) {            \
        struct pp_call call = {                                                                    \
            pp_real[PP_CALL_##name], {a, b, c, d}, &caller, {PP_API_##api}, {PP_##mode}};          \
        bool records = (pp.tracked & PP_WORD_LOCK) && pp_seat_thread(true);                        \
        return records ? handle(&call) : pp_pass_on(&call);                                        \
    }                                                                                              \
    PP_DEFINE_ROW_WRAPPER(name, PP_API_##api, PP_##mode,                                           \
                          pp_likely((pp.tracked & PP_WORD_LOCK) && pp_local.seat)                  \
                              ? handle(&call)                                                      \
                              : first_##name(a, b, c, d, *call.caller))
#include "profplug/wrapped_calls.def"
