/* Declared locks. The runtime cannot read their state, so a call counts as contended if it
   overlapped another thread's hold. Mostly that is clear as the call begins, and the wait is then
   recorded like any other. If another thread gets the lock just after that, it shows only as the
   call ends. */
#include "declared/hooks.h"

#include "base/clock.h"
#include "base/options.h"
#include "locks/calls.h"
#include "locks/handover.h"
#include "locks/misuse.h"
#include "locks/order.h"

/* Declared functions may be built on other declared locks, up to this depth. */
enum { MOST_CALLS = 4 };

/* One call of a declared lock function that is under way. A seat has a stack of them,
   pp_local.lock_call_depth deep. A hook's token is the call's depth, from 1. */
struct pp_lock_call {
    const void *address;
    bool is_unlock, is_try, is_waiting;
    uint32_t takes; /* the lock's, as the call began */
    struct pp_declared_lock *lock;
    struct pp_lock_use *use;
    pp_ticks began;
    struct pp_wait wait;
};

__attribute__((noinline, cold)) static bool prepare_thread(void) {
    if (!pp_thread_records())
        return false;
    pp_enter_critical();
    if (!pp_local.seat->lock_calls)
        pp_local.seat->lock_calls = pp_allocate(MOST_CALLS * sizeof(struct pp_lock_call));
    pp_leave_critical();
    pp_lose(PP_LOSS_LOCKS, !pp_local.seat->lock_calls);
    return pp_local.seat->lock_calls;
}

PP_INLINE bool records_locks(void) {
    return (pp.tracked & PP_WORD_LOCK) &&
           (pp_likely(pp_local.seat && pp_local.seat->lock_calls) || prepare_thread());
}

/* Returns null if this is only part of a call that is under way, as when a lock function calls the
   try function in a loop. */
PP_INLINE struct pp_lock_call *begin_call(const void *address, bool is_unlock) {
    if (!records_locks() || !address)
        return NULL;
    uint32_t depth = pp_local.lock_call_depth;
    struct pp_lock_call *call = &pp_local.seat->lock_calls[depth];
    if (depth && call[-1].address == address && call[-1].is_unlock == is_unlock)
        return NULL;
    if (pp_unlikely(depth == MOST_CALLS)) {
        pp_lose(PP_LOSS_LOCKS, 1);
        return NULL;
    }
    pp_local.lock_call_depth = depth + 1;
    pp_in_order();
    call->address = address;
    call->is_unlock = is_unlock;
    call->is_waiting = false;
    return call;
}

/* ---- Locking ---- */

PP_INLINE bool find_lock_and_use(struct pp_lock_call *call, const struct pp_caller *caller) {
    struct pp_attempt attempt =
        pp_attempt_of_call((void *)call->address, PP_FAMILY_DECLARED, PP_EXCLUSIVE, caller);
    call->lock = (struct pp_declared_lock *)attempt.lock;
    call->use = attempt.use;
    return call->use;
}

/* A lock on the heap is checked only if its `init` was seen. Otherwise it cannot be told from
   earlier locks at the same address. */
static void check_order(struct pp_lock *lock, const struct pp_lock_use *use) {
    if (lock->maker || ((const struct pp_lock_class *)pp_at(lock->name.lock_class))->is_static)
        pp_check_order(lock, use);
}

__attribute__((noinline)) static void begin_wait(struct pp_lock_call *call) {
    call->wait = pp_begin_wait(&call->lock->common, call->use, false, NULL);
    call->is_waiting = true;
}

uintptr_t pp_enter_lock(void *it, const void *context, enum pp_handle_type type) {
    (void)context, (void)type;
    struct pp_lock_call *call = begin_call(it, false);
    if (!call)
        return 0;
    call->is_try = false;
    if (pp_unlikely(!find_lock_and_use(call, &PP_CALLER)))
        return pp_local.lock_call_depth;
    struct pp_declared_lock *lock = call->lock;
    if (pp_local.held->count && pp_counts_holds())
        check_order(&lock->common, call->use);
    call->takes = pp_load(&lock->takes);
    int32_t owner = pp_load(&lock->common.owner);
    if (pp_unlikely(owner) && !(owner == pp_local.tid && lock->is_recursive))
        begin_wait(call);
    else
        call->began = pp_now();
    return pp_local.lock_call_depth;
}

uintptr_t pp_enter_trylock(void *it, const void *context, enum pp_handle_type type) {
    (void)context, (void)type;
    struct pp_lock_call *call = begin_call(it, false);
    if (!call)
        return 0;
    call->is_try = true;
    find_lock_and_use(call, &PP_CALLER);
    return pp_local.lock_call_depth;
}

/* A thread that turns out to hold the lock already has waited for nobody. */
__attribute__((noinline)) static pp_ticks end_wait(struct pp_lock_call *call,
                                                   enum pp_wait_result result) {
    call->is_waiting = false;
    pp_ticks now =
        pp_end_wait(&call->wait, pp_own_hold_of(&call->lock->common) ? PP_WAIT_FAILED : result);
    pp_count_wait(&call->wait, now - call->wait.since);
    if (call->wait.stretch)
        pp_explain_by_holders(call->wait.stretch, &call->lock->common);
    return now;
}

/* The lock's last holder takes all the blame, since nothing more is known. */
__attribute__((noinline)) static pp_ticks count_unseen_wait(struct pp_lock_call *call) {
    pp_ticks now = pp_now();
    pp_ticks lasted = now > call->began ? now - call->began : 0;
    struct pp_wait wait = {&call->lock->common, call->use, call->began, .is_counted = true};
    pp_count_wait(&wait, lasted);
    if ((pp.counting & PP_LOCK_WORDS) && call->lock->last_use)
        pp_shared_add(&((struct pp_lock_use *)pp_at(call->lock->last_use))->blame, lasted);
    return now;
}

/* With no wait, the hold is timed from the start of the call, which saves a reading of the
   clock. */
PP_INLINE pp_ticks time_of_success(struct pp_lock_call *call) {
    if (call->is_try)
        return pp_counts_holds() ? pp_now() : 0;
    if (pp_unlikely(call->is_waiting))
        return end_wait(call, PP_WAIT_SUCCEEDED);
    return pp_likely(call->lock->takes == call->takes) ? call->began : count_unseen_wait(call);
}

PP_INLINE void note_success(struct pp_lock_call *call) {
    struct pp_declared_lock *lock = call->lock;
    pp_ticks since = time_of_success(call);
    struct pp_held *again = pp_own_hold_of(&lock->common);
    if (pp_unlikely(again)) {
        lock->is_recursive = true;
        again->levels++;
        if (pp_counts_holds())
            pp_count_acquisition(&lock->common, call->use, PP_EXCLUSIVE);
        return;
    }
    pp_note_acquired(&lock->common, call->use, PP_EXCLUSIVE, since, pp_counts_holds());
    lock->last_use = pp_ref_to(call->use);
    pp_publish(&lock->takes, lock->takes + 1);
}

static void note_failure(struct pp_lock_call *call) {
    if (call->is_waiting) {
        end_wait(call, PP_WAIT_TIMED_OUT);
    } else if (call->is_try && pp_counts_holds()) {
        call->use->try_failed++;
        pp_shared_add(&call->lock->common.totals.try_failed, 1);
    }
}

/* A long jump or a fork has come between, so all that is known is that the lock is taken. */
__attribute__((noinline, cold)) static void note_bare_success(void *address,
                                                              struct pp_caller caller) {
    struct pp_lock_call call = {address, .is_try = true};
    if (records_locks() && find_lock_and_use(&call, &caller) && !pp_own_hold_of(&call.lock->common))
        note_success(&call);
}

void pp_leave_lock(uintptr_t token, int succeeded, void *it, uint64_t size, const void *context,
                   enum pp_handle_type type) {
    (void)size, (void)context, (void)type;
    if (pp_unlikely(token > pp_local.lock_call_depth || !pp_local.seat)) {
        if (succeeded)
            note_bare_success(it, PP_CALLER);
        return;
    }
    struct pp_lock_call *call = &pp_local.seat->lock_calls[token - 1];
    if (pp_likely(call->use && succeeded))
        note_success(call);
    else if (call->use)
        note_failure(call);
    pp_in_order();
    pp_local.lock_call_depth = (uint32_t)token - 1;
}

/* ---- Unlocking and making ---- */

/* An older thread may have taken an older lock unseen, unless another is known to hold it. */
static bool may_hold_from_before_attach(const struct pp_lock *lock) {
    return pp_options.attached_pid && !pp_local.start.created && !lock->maker && !lock->owner;
}

/* A lock with no record may have been taken before the recording began. */
uintptr_t pp_enter_unlock(void *it, const void *context, enum pp_handle_type type) {
    (void)context, (void)type;
    if (!begin_call(it, true))
        return 0;
    struct pp_lock *lock = pp_search_locks(it, PP_FAMILY_DECLARED);
    struct pp_held *entry = pp_likely(lock) ? pp_own_hold_of(lock) : NULL;
    if (pp_likely(entry)) {
        if (pp_unlikely(pp_has_waiters(lock)) && entry->levels == 1)
            pp_hand_over(it, PP_FAMILY_DECLARED, &PP_CALLER);
        pp_note_released(lock, entry, PP_EXCLUSIVE);
    } else if (lock && !may_hold_from_before_attach(lock)) {
        pp_report_misuse(PP_UNLOCK_NOT_HELD, it, PP_FAMILY_DECLARED, &PP_CALLER);
        lock->owner = 0;
    }
    return pp_local.lock_call_depth;
}

void pp_leave_unlock(uintptr_t token, int succeeded, void *it, uint64_t size, const void *context,
                     enum pp_handle_type type) {
    (void)succeeded, (void)it, (void)size, (void)context, (void)type;
    if (pp_likely(token <= pp_local.lock_call_depth))
        pp_local.lock_call_depth = (uint32_t)token - 1;
}

uintptr_t pp_enter_init(void *it, const void *context, enum pp_handle_type type) {
    (void)context, (void)type;
    if (!records_locks() || !it)
        return 0;
    struct pp_declared_lock *lock =
        (struct pp_declared_lock *)pp_search_locks(it, PP_FAMILY_DECLARED);
    /* If the lock has not been used since its last init, this is the same call, seen again from
       inside the function. */
    if (lock && lock->common.maker && !lock->last_use)
        return 0;
    if (lock)
        pp_end_life(&lock->common);
    lock = (struct pp_declared_lock *)pp_add_lock(it, PP_FAMILY_DECLARED, pp_place_of(&PP_CALLER));
    if (lock) {
        lock->common.maker = pp_local.tid;
        lock->is_recursive = false;
        lock->last_use = 0;
    }
    return 0;
}

void pp_abandon_lock_calls(void) {
    for (; pp_local.seat && pp_local.lock_call_depth; pp_local.lock_call_depth--) {
        struct pp_lock_call *call = &pp_local.seat->lock_calls[pp_local.lock_call_depth - 1];
        if (call->is_waiting)
            end_wait(call, PP_WAIT_FAILED);
    }
}
