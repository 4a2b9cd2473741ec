/* A condition wait has two parts: for the signal, and then for the mutex. glibc does both in one
   call, so the second is worked out afterwards, from when the waiter was signalled and who had the
   mutex since. A condition's `queue` counts its signalled waiters, as a lock's counts all. */
#include "locks/calls.h"

#include "locks/handover.h"
#include "locks/order.h"
#include "locks/unrecorded.h"
#include "trace/trace.h"

/* A signaller that unlocks within this time has not held the waiter up, since waking takes as
   long. */
enum { WAKE_UP_US = 50 };

/* glibc's own wait uses these cleanup handlers, and a long jump runs them too. One from
   pthread_cleanup_push would stay listed after a jump, and crash the thread's later
   pthread_exit. */
void push_cleanup(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                  void *data) __asm__("_pthread_cleanup_push");
void pop_cleanup(struct _pthread_cleanup_buffer *buffer, int runs) __asm__("_pthread_cleanup_pop");

struct condition_wait {
    struct pp_wait wait;
    uint32_t life; /* the condition may be destroyed once its waiters are signalled */
    struct pp_attempt mutex;
    const pthread_mutex_t *address;
    const struct timespec *deadline;
    enum pp_wait_result result;
};

static void mark_signalled(struct pp_lock *condition, bool wakes_all, pp_ticks now) {
    uint64_t queue = pp_load(&condition->queue);
    for (int32_t asleep = 0;
         (asleep = (int32_t)pp_load(&condition->readers) - (uint16_t)queue) > 0;) {
        uint64_t count = wakes_all ? (uint64_t)asleep : 1;
        if (__atomic_compare_exchange_n(&condition->queue, &queue,
                                        queue + count - (count * now << PP_WAITER_BITS), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

/* Returns when the waiter was signalled, or 0. Which signal was its own is not known, so it takes
   the mean of those that are outstanding. */
static pp_ticks leave_waiters(const struct condition_wait *state, pp_ticks now) {
    struct pp_lock *condition = state->wait.lock;
    if (condition->life != state->life)
        return 0;
    uint32_t others = pp_shared_add(&condition->readers, -1U);
    uint32_t signalled = (uint16_t)pp_load(&condition->queue);
    if (!signalled || (state->result != PP_WAIT_SUCCEEDED && signalled <= others))
        return 0;
    int64_t total = (int64_t)pp_waiting_until(condition, now) >> PP_WAITER_BITS;
    pp_ticks when = now - (total > 0 ? (pp_ticks)total / signalled : 0);
    pp_shared_add(&condition->queue, (when << PP_WAITER_BITS) - 1);
    return when;
}

/* Returns how long other threads kept the mutex from a waiter that has wanted it since READY. Their
   blame goes into the waiter's own records, so that no two threads write to one. */
static pp_ticks charge_retaking(const struct condition_wait *state, pp_ticks ready) {
    struct pp_handover holds[PP_RECENT_HANDOVERS + 1];
    size_t count = pp_handovers_since(state->mutex.lock, ready, holds);
    pp_ticks waited = 0;
    for (size_t i = 0; i < count; i++)
        waited += holds[i].to - holds[i].from;
    if (count >= PP_RECENT_HANDOVERS) /* there were more than are kept */
        waited = holds[0].to - ready;
    if (waited < pp_microseconds(WAKE_UP_US) || !(pp.counting & PP_LOCK_WORDS))
        return 0;
    for (const struct pp_handover *hold = holds; hold < holds + count; hold++) {
        struct pp_lock_use *use = pp_use_at(hold->node, state->mutex.lock, PP_EXCLUSIVE);
        if (use)
            use->blame += hold->to - hold->from;
    }
    struct pp_wait wait = {state->mutex.lock, state->mutex.use, .is_counted = true};
    pp_count_wait(&wait, waited);
    return waited;
}

static pp_ticks time_of_timeout(const struct condition_wait *state, pp_ticks now) {
    pp_ticks late = pp_ns_to_ticks(pp_ns_since_deadline(state->deadline));
    return late < now ? now - late : 1;
}

static pp_ticks end_both_waits(struct condition_wait *state) {
    struct pp_wait *wait = &state->wait;
    pp_ticks now = pp_end_wait(wait, state->result);
    pp_ticks ready = leave_waiters(state, now);
    bool was_held = state->mutex.use && state->mutex.lock->handed_over > wait->since;
    if (was_held && state->result == PP_WAIT_TIMED_OUT)
        ready = time_of_timeout(state, now);
    pp_ticks retaking = was_held && ready && wait->is_counted
                            ? charge_retaking(state, ready > wait->since ? ready : wait->since)
                            : 0;
    pp_count_wait(wait, now - wait->since > retaking ? now - wait->since - retaking : 0);

    struct pp_stretch *for_mutex = wait->stretch && retaking
                                       ? pp_split_stretch(wait->stretch, now - ready, PP_CAUSE_LOCK,
                                                          state->mutex.use->lock_class)
                                       : NULL;
    if (for_mutex)
        pp_explain_by_holders(for_mutex, state->mutex.lock);
    if (wait->stretch && state->result == PP_WAIT_SUCCEEDED)
        pp_explain_by_signaller(wait->stretch, wait->lock);
    return now;
}

/* Also run when the thread is cancelled in the wait or jumps out. Either gives it the mutex
   back. */
static void finish_wait(void *data) {
    struct condition_wait *state = data;
    pp_ticks now = state->wait.use ? end_both_waits(state) : pp_now();
    bool has_failed = state->result == PP_WAIT_FAILED;
    if (state->mutex.use && (!has_failed || state->address->__data.__owner == pp_local.tid))
        pp_note_acquired(state->mutex.lock, state->mutex.use, PP_EXCLUSIVE, now,
                         pp_counts_holds() && !has_failed);
}

static void begin_wait(struct condition_wait *state, struct pp_attempt condition) {
    if (pp_shared_add(&condition.lock->readers, 1) == 1)
        pp_publish(&condition.lock->queue, 0);
    state->life = condition.lock->life;
    state->wait = pp_begin_wait(condition.lock, condition.use, state->deadline, state->address);
}

long pp_wait_on_condition(const struct pp_call *call, const struct timespec *deadline) {
    void *mutex = (void *)call->arguments[1];
    struct pp_place place = pp_place_of(call->caller);
    struct pp_attempt condition =
        pp_attempt_at(pp_subject_of(call), PP_FAMILY_CONDITION, PP_CONDITION, place);
    struct condition_wait state = {.address = mutex, .deadline = deadline};
    place.names_lock = false; /* the name at this call is the condition's */
    if (!pp_find_lock(mutex, PP_FAMILY_MUTEX))
        pp_name_mutex_by_its_hold(mutex);
    pp_before_release(mutex, PP_FAMILY_MUTEX, call->caller);
    state.mutex = pp_attempt_at(mutex, PP_FAMILY_MUTEX, PP_EXCLUSIVE, place);
    if (state.mutex.use)
        pp_keep_handovers(state.mutex.lock);
    if (state.mutex.use && pp_local.held->count && pp_counts_holds())
        pp_check_order(state.mutex.lock, state.mutex.use);
    if (condition.use)
        begin_wait(&state, condition);

    struct _pthread_cleanup_buffer cleanup;
    push_cleanup(&cleanup, finish_wait, &state);
    long result = pp_pass_on(call);
    state.result = pp_result_of_wait(result, call->api);
    pop_cleanup(&cleanup, true);
    return result;
}

long pp_signal_condition(const struct pp_call *call, bool wakes_all) {
    struct pp_lock *condition = pp_search_locks(pp_subject_of(call), PP_FAMILY_CONDITION);
    if ((pp.counting & PP_WORD_TRACE) && pp_counts_holds()) {
        struct pp_place place = pp_place_of(call->caller);
        condition = pp_lock_at(pp_subject_of(call), PP_FAMILY_CONDITION, place);
        pp_trace_pair(PP_EVENT_SIGNAL, pp_ref_of(condition), pp_ref_of(place.node), pp_now());
    }
    if (condition && pp_load(&condition->readers) > (uint16_t)pp_load(&condition->queue)) {
        pp_ticks now = pp_now();
        pp_note_signal(condition, call->caller, now);
        mark_signalled(condition, wakes_all, now);
    }
    return call->real(call->arguments[0]);
}
