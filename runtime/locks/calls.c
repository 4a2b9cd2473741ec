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
#include <sys/single_threaded.h>

typedef long handler(const struct pp_call *call);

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
                                                   const struct pp_caller *caller, int api,
                                                   int mode) {
    struct pp_call call = {real, {address}, caller, {api}, {mode}};
    if (pp_counts_holds())
        return acquire(&call, pp_node_of(caller), false);
    long result = 0;
    if (!ends_without_wait(&call, &result))
        return wait_for_lock(&call, prepare_for(&call, pp_node_of(caller)), false);
    if (pp_took_lock(result, api))
        push_unrecorded_hold(&call);
    return result;
}

/* A function that takes the lock only if that needs no wait. In a process with one thread the real
   call is such a one for a free mutex, and unlike a try it then needs no atomic operation. */
PP_INLINE pp_real_function *waitless_way(pp_real_function *real, const pthread_mutex_t *mutex,
                                         int api, int mode) {
    bool is_free = api == PP_API_MUTEX && __libc_single_threaded && !mutex->__data.__lock;
    return is_free ? real : try_for(api, mode);
}

PP_INLINE long locks(const struct pp_call *call) {
    struct pp_caller caller = *call->caller;
    void *address = pp_subject_of(call);
    bool is_usual =
        call->mode == PP_EXCLUSIVE &&
        pp_try_usual_lock(address, family_of(call),
                          waitless_way(call->real, address, call->api, call->mode), &caller);
    return is_usual ? 0 : lock_in_full(call->real, (long)address, &caller, call->api, call->mode);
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
    if (pp_unlikely(!entry)) {
        pp_check_unlisted_unlock(address, family, caller);
        return;
    }
    struct pp_lock_use *use = entry->levels == 1 ? pp_at(entry->use) : NULL;
    pp_note_released(lock, entry);
    if (use && pp_unlikely(!use->released))
        use->released = pp_ref_of(pp_node_of(caller));
}

__attribute__((noinline)) static long unlock_in_full(pp_real_function *real, long address,
                                                     struct pp_caller caller,
                                                     enum pp_lock_family family) {
    pp_before_release((void *)address, family, &caller);
    return real(address);
}

PP_INLINE long unlocks(const struct pp_call *call) {
    void *address = pp_subject_of(call);
    struct pp_lock *lock = pp_may_be_awaited(address, family_of(call))
                               ? NULL
                               : pp_usual_unlock_of(address, family_of(call));
    if (pp_likely(lock))
        return pp_usual_unlock(lock, call->real, address);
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

/* While holds are not counted, a lock that nobody waits for needs no path and no record. Returns
   whether it has been taken, or is ready for the real unlock. */
PP_INLINE bool is_done_unrecorded(handler *handle, struct pp_call call, uintptr_t return_address) {
    pthread_mutex_t *mutex = pp_subject_of(&call);
    if (handle == unlocks)
        return !pp_may_be_awaited(mutex, family_of(&call)) && pp_pop_newest_unrecorded_hold(mutex);
    if (handle != locks ||
        (call.api == PP_API_MUTEX && (mutex->__data.__kind & PP_MUTEX_SPECIAL)) ||
        (int)waitless_way(call.real, mutex, call.api, call.mode)((long)mutex) != 0)
        return false;
    pp_push_unrecorded_hold(
        (struct pp_unrecorded_hold){mutex, return_address, family_of(&call), call.mode});
    return true;
}

/* A wrapper only chooses among three functions and jumps there, so each of them still has the
   program's call right above it, and none pays for the registers of another. */
#define PP_LOCK_CALL(name, handle, api, mode)                                                      \
    __attribute__((noinline)) static long recorded_##name(long a, long b, long c, long d) {        \
        struct pp_call call = {                                                                    \
            pp_real[PP_CALL_##name], {a, b, c, d}, &PP_CALLER, {PP_API_##api}, {PP_##mode}};       \
        return handle(&call);                                                                      \
    }                                                                                              \
    __attribute__((noinline, cold)) static long first_##name(long a, long b, long c, long d) {     \
        bool records = (pp.tracked & PP_WORD_LOCK) && pp_seat_thread(true);                        \
        return records ? recorded_##name(a, b, c, d) : pp_real[PP_CALL_##name](a, b, c, d);        \
    }                                                                                              \
    __attribute__((noinline)) static long unrecorded_##name(long a) {                              \
        struct pp_call call = {pp_real[PP_CALL_##name], {a}, NULL, {PP_API_##api}, {PP_##mode}};   \
        if (pp_unlikely(                                                                           \
                !is_done_unrecorded(handle, call, (uintptr_t)__builtin_return_address(0))))        \
            return recorded_##name(a, 0, 0, 0);                                                    \
        return (handler *)(handle) == unlocks ? call.real(a) : 0;                                  \
    }                                                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d) {                                \
        if (pp_unlikely(!(pp.tracked & PP_WORD_LOCK) || !pp_local.seat))                           \
            return first_##name(a, b, c, d);                                                       \
        bool is_brief = (handler *)(handle) == locks || (handler *)(handle) == unlocks;            \
        return is_brief && !pp_counts_holds() ? unrecorded_##name(a)                               \
                                              : recorded_##name(a, b, c, d);                       \
    }
#include "profplug/wrapped_calls.def"
