/* The wrappers of lock calls. Each handler serves the rows of wrapped_calls.def that name it, and
   the macro at the end makes a wrapper of each row. Taking a lock goes this way:

     __wrap_pthread_mutex_lock -> acquire -> pp_attempt_of_call   the lock's and the path's records
                                          -> pp_check_order       if other locks are held
                                          -> the real try         and if that fails, wait_for_lock
                                          -> pp_note_acquired     counts it, and lists it as held

   Under lock:contended there is nothing to record until a thread has to wait. */
#include "locks/calls.h"

#include "locks/handover.h"
#include "locks/held.h"
#include "locks/misuse.h"
#include "locks/naming.h"
#include "locks/order.h"
#include "locks/unrecorded.h"

#include <linux/futex.h>
#include <sys/single_threaded.h>

typedef long handler(const struct pp_call *call);

PP_INLINE enum pp_lock_family family_of(const struct pp_call *call) {
    return call->api == PP_API_C11_MUTEX ? PP_FAMILY_MUTEX : (enum pp_lock_family)call->api;
}

struct pp_attempt pp_attempt_at(void *address, enum pp_lock_family family, enum pp_lock_mode mode,
                                struct pp_place place) {
    struct pp_lock *lock = pp_lock_at(address, family, place);
    return (struct pp_attempt){lock, lock ? pp_use_at(place.node, lock, mode) : NULL};
}

/* ---- Taking ---- */

PP_INLINE struct pp_attempt attempt_of(const struct pp_call *call) {
    return pp_attempt_of_call(pp_subject_of(call), family_of(call), call->mode, call->caller);
}

/* Under lock:contended a call needs no records until it has to wait. */
PP_INLINE struct pp_attempt attempt_if_counted(const struct pp_call *call) {
    return pp_counts_holds() ? attempt_of(call) : (struct pp_attempt){0};
}

PP_INLINE void push_unrecorded_hold(const struct pp_call *call, uintptr_t return_address) {
    pp_push_unrecorded_hold((struct pp_unrecorded_hold){pp_subject_of(call), return_address,
                                                        family_of(call), call->mode});
}

/* The lock has been taken with no wait. ATTEMPT is empty unless holds are counted. */
PP_INLINE void note_taken(const struct pp_call *call, struct pp_attempt attempt) {
    if (pp_likely(attempt.use))
        pp_note_acquired(attempt.lock, attempt.use, call->mode, PP_THIS_MOMENT, true);
    else if (!pp_counts_holds())
        push_unrecorded_hold(call, call->caller->pc);
}

PP_INLINE pp_real_function *try_for(enum pp_lock_api api, enum pp_lock_mode mode) {
    return pp_real[api == PP_API_MUTEX       ? PP_CALL_pthread_mutex_trylock
                   : api == PP_API_C11_MUTEX ? PP_CALL_mtx_trylock
                   : api == PP_API_SPINLOCK  ? PP_CALL_pthread_spin_trylock
                   : mode == PP_SHARED       ? PP_CALL_pthread_rwlock_tryrdlock
                                             : PP_CALL_pthread_rwlock_trywrlock];
}

static bool robust_mutex_would_wait(const pthread_mutex_t *mutex) {
    int holder = pp_load(&mutex->__data.__lock) & FUTEX_TID_MASK;
    bool is_recursive = (mutex->__data.__kind & PP_MUTEX_TYPE) == PP_LOCK_RECURSIVE;
    return holder && !(holder == pp_local.tid && is_recursive);
}

PP_INLINE bool is_robust(const struct pp_call *call) {
    const pthread_mutex_t *mutex = pp_subject_of(call);
    return call->api == PP_API_MUTEX && pp_unlikely(mutex->__data.__kind & PP_MUTEX_ROBUST);
}

/* Takes a lock that is not robust, if that needs no wait. In a process with one thread the real
   call does just that for a free mutex, and unlike a try it then needs no atomic operation. */
PP_INLINE long take_if_free(const struct pp_call *call) {
    const struct __pthread_mutex_s *mutex = &((const pthread_mutex_t *)pp_subject_of(call))->__data;
    bool is_surely_free = call->api == PP_API_MUTEX && __libc_single_threaded && !mutex->__lock &&
                          !(mutex->__kind & PP_MUTEX_SHARED);
    return (is_surely_free ? pp_real[PP_CALL_pthread_mutex_lock]
                           : try_for(call->api, call->mode))(call->arguments[0]);
}

/* Tries to take the lock with no wait, and returns whether that ended the call. A robust mutex is
   only looked at first, because a try can leave an unrecoverable one locked. */
PP_INLINE bool ends_without_wait(const struct pp_call *call, long *result) {
    if (!is_robust(call)) {
        *result = take_if_free(call);
        return pp_likely((int)*result == 0);
    }
    if (robust_mutex_would_wait(pp_subject_of(call)))
        return false;
    *result = pp_pass_on(call);
    return true;
}

/* It takes the call by value, so that callers which never wait can keep theirs in registers. */
__attribute__((noinline, cold)) static long
wait_for_lock(struct pp_call call, struct pp_attempt attempt, bool is_timed) {
    if (!attempt.lock)
        attempt = attempt_of(&call);
    if (!attempt.use)
        return pp_pass_on(&call);
    struct pp_wait wait = pp_begin_wait(attempt.lock, attempt.use, is_timed, NULL);
    long result = pp_pass_on_wait(&wait, &call);
    pp_ticks now = pp_end_wait(&wait, pp_result_of_wait(result, call.api));
    pp_count_wait(&wait, now - wait.since);
    if (wait.stretch)
        pp_explain_by_holders(wait.stretch, attempt.lock);
    if (pp_took_lock(result, call.api))
        pp_note_acquired(attempt.lock, attempt.use, call.mode, now, pp_counts_holds());
    return result;
}

/* Every call that may wait for a lock comes here. */
PP_INLINE long acquire(const struct pp_call *call, bool is_timed) {
    struct pp_attempt attempt = attempt_if_counted(call);
    if (attempt.use && pp_local.held->count && !pp_own_hold_of(attempt.lock))
        pp_check_order(attempt.lock, attempt.use);
    long result = 0;
    if (!ends_without_wait(call, &result))
        return wait_for_lock(*call, attempt, is_timed);
    if (pp_took_lock(result, call->api))
        note_taken(call, attempt);
    return result;
}

/* It passes on only the one argument that it has, which frees the others' registers. */
PP_INLINE long locks(const struct pp_call *call) {
    return acquire(
        &(struct pp_call){
            call->real, {call->arguments[0]}, call->caller, {call->api}, {call->mode}},
        false);
}

/* glibc refuses some bad deadlines even when the lock is free, which a try would hide. */
static long lock_by(const struct pp_call *call, clockid_t clock, long deadline) {
    const struct timespec *time = (const struct timespec *)deadline;
    bool is_refused =
        (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) ||
        (call->api == PP_API_RWLOCK && time && (unsigned long)time->tv_nsec >= 1000000000);
    return is_refused ? pp_pass_on(call) : acquire(call, true);
}

static long locks_until(const struct pp_call *call) {
    return lock_by(call, CLOCK_REALTIME, call->arguments[1]);
}

static long locks_until_on_clock(const struct pp_call *call) {
    return lock_by(call, (clockid_t)call->arguments[1], call->arguments[2]);
}

PP_INLINE long tries(const struct pp_call *call) {
    struct pp_attempt attempt = attempt_if_counted(call);
    long result = call->real(call->arguments[0]);
    if (pp_took_lock(result, call->api)) {
        note_taken(call, attempt);
    } else if (attempt.use && (int)result == (call->api == PP_API_C11_MUTEX ? thrd_busy : EBUSY)) {
        attempt.use->try_failed++;
        pp_shared_add(&attempt.lock->totals.try_failed, 1);
    }
    return result;
}

/* ---- Releasing ---- */

PP_INLINE void before_release(void *address, enum pp_lock_family family,
                              const struct pp_caller *caller) {
    if (pp_unlikely(pp_may_be_awaited(address, family)))
        pp_hand_over(address, family, caller);
    if (pp_unlikely(pp_local.seat->unrecorded_holds.count) && pp_pop_unrecorded_hold(address))
        return;
    struct pp_lock *lock = pp_find_lock(address, family);
    struct pp_held *entry = pp_likely(lock) ? pp_find_held(lock) : NULL;
    if (pp_unlikely(!entry)) {
        pp_check_unlisted_unlock(address, family, caller);
        return;
    }
    struct pp_lock_use *use = pp_at(entry->use);
    bool is_first = !use->released && entry->levels == 1;
    pp_note_released(lock, entry, family == PP_FAMILY_RWLOCK ? entry->mode : PP_EXCLUSIVE);
    if (pp_unlikely(is_first))
        use->released = pp_ref_of(pp_node_of(caller));
}

void pp_before_release(void *address, enum pp_lock_family family, const struct pp_caller *caller) {
    before_release(address, family, caller);
}

PP_INLINE long unlocks(const struct pp_call *call) {
    before_release(pp_subject_of(call), family_of(call), call->caller);
    return call->real(call->arguments[0]);
}

/* ---- Making and destroying ---- */

/* If this call gives the lock no name, its record is left until its first use, which may give
   one. */
static long initializes(const struct pp_call *call) {
    long result = pp_pass_on(call);
    if ((int)result != 0)
        return result;
    pp_end_lock_at(pp_subject_of(call));
    if (!pp_counts_holds())
        return result;
    struct pp_place place = pp_place_of(call->caller);
    struct pp_lock *lock = pp_place_names_lock(place)
                               ? pp_add_lock(pp_subject_of(call), family_of(call), place)
                               : NULL;
    if (lock)
        lock->maker = pp_local.tid;
    else
        pp_note_maker(pp_subject_of(call), family_of(call));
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

/* ---- Conditions and semaphores ---- */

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
    return pp_take_semaphore(call, 0);
}

static long takes_semaphore_until(const struct pp_call *call) {
    return pp_take_semaphore(call, call->real == pp_real[PP_CALL_sem_clockwait] ? 2 : 1);
}

/* ---- The wrappers ---- */

/* All that lock:contended does for a lock that nobody waits for, which needs no path and so no
   frame. Returns whether the lock has been taken, or is ready for the real unlock. */
PP_INLINE bool is_uncontended(handler *handle, struct pp_call call, uintptr_t return_address) {
    void *address = pp_subject_of(&call);
    if (handle == unlocks)
        return !pp_may_be_awaited(address, family_of(&call)) &&
               pp_pop_newest_unrecorded_hold(address);
    if (handle != locks || is_robust(&call) || (int)take_if_free(&call) != 0)
        return false;
    push_unrecorded_hold(&call, return_address);
    return true;
}

/* A wrapper jumps to one of three functions: first_ if the thread has no seat or locks are not
   tracked, light_ under lock:contended, and otherwise recorded_. Since it jumps, each of them sees
   the program as its caller, and saves only the registers that it needs itself. */
#define PP_LOCK_CALL(name, handle, api, mode)                                                      \
    __attribute__((noinline)) static long recorded_##name(long a, long b, long c, long d) {        \
        return handle(&(struct pp_call){                                                           \
            pp_real[PP_CALL_##name], {a, b, c, d}, &PP_CALLER, {PP_API_##api}, {PP_##mode}});      \
    }                                                                                              \
    __attribute__((noinline, cold)) static long first_##name(long a, long b, long c, long d) {     \
        bool records = (pp.tracked & PP_WORD_LOCK) && pp_seat_thread(true);                        \
        return records ? recorded_##name(a, b, c, d) : pp_real[PP_CALL_##name](a, b, c, d);        \
    }                                                                                              \
    __attribute__((noinline)) static long light_##name(long a) {                                   \
        struct pp_call call = {NULL, {a}, NULL, {PP_API_##api}, {PP_##mode}};                      \
        if (pp_unlikely(!is_uncontended(handle, call, (uintptr_t)__builtin_return_address(0))))    \
            return recorded_##name(a, 0, 0, 0);                                                    \
        return (handler *)(handle) == unlocks ? pp_real[PP_CALL_##name](a) : 0;                    \
    }                                                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d) {                                \
        if (pp_unlikely(!(pp.tracked & PP_WORD_LOCK) || !pp_local.seat))                           \
            return first_##name(a, b, c, d);                                                       \
        bool has_light_form = (handler *)(handle) == locks || (handler *)(handle) == unlocks;      \
        return has_light_form && !pp_counts_holds() ? light_##name(a)                              \
                                                    : recorded_##name(a, b, c, d);                 \
    }
#include "profplug/wrapped_calls.def"
