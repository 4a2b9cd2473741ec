#include "locks/waiting.h"

#include "locks/held.h"
#include "locks/unrecorded.h"
#include "trace/trace.h"

static int32_t holder_shown_by(const struct pp_lock *lock) {
    const void *address = (const void *)lock->name.address;
    if (lock->kind == PP_LOCK_RWLOCK)
        return pp_load(&((const pthread_rwlock_t *)address)->__data.__cur_writer);
    if (pp_family_of(lock->kind) == PP_FAMILY_MUTEX)
        return pp_load(&((const pthread_mutex_t *)address)->__data.__owner);
    return 0;
}

/* Under lock:contended, marks the waiting so far as dealt with, so that no later holder is blamed
   for it. */
static void forgive_waiting(struct pp_lock *lock, pp_ticks now) {
    if (pp.counting & PP_WORD_LOCK_CONTENDED)
        __atomic_store_n(&lock->waiting_blamed, pp_waiting_until(lock, now), __ATOMIC_RELAXED);
}

static enum pp_cause cause_of(const struct pp_lock *lock) {
    return lock->kind == PP_LOCK_CONDITION   ? PP_CAUSE_CONDITION
           : lock->kind == PP_LOCK_SEMAPHORE ? PP_CAUSE_SEMAPHORE
                                             : PP_CAUSE_LOCK;
}

struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed,
                             const void *mutex) {
    struct pp_wait wait = {lock, use, pp_now(), .is_counted = pp.counting & PP_LOCK_WORDS};
    wait.is_queued = wait.is_counted && use->mode != PP_CONDITION;
    if (wait.is_queued) {
        if (!pp_has_waiters(lock))
            forgive_waiting(lock, wait.since);
        pp_shared_add(&lock->queue, 1 - (wait.since << PP_WAITER_BITS));
    }
    pp_record_unrecorded_holds();
    struct pp_thread *thread = pp_local.thread;
    int32_t holder = holder_shown_by(lock);
    if (!pp_covers_inner_waits(&thread->wait)) {
        thread->awaited = pp_ref_to(lock);
        thread->awaited_use = pp_ref_to(use);
        thread->awaited_holder = holder;
    }
    bool is_shared = mutex ? ((const pthread_mutex_t *)mutex)->__data.__kind & PP_MUTEX_SHARED
                           : lock->flags & (PP_LOCK_PROCESS_SHARED | PP_LOCK_ROBUST);
    if (is_shared && holder)
        lock->seen_holder = holder;
    pp_open_wait(&(struct pp_open_wait){wait.since, (uintptr_t)mutex, use->node, use->lock_class,
                                        cause_of(lock), PP_AWAITS_LOCK, is_timed, is_shared},
                 &wait.outer);
    if (wait.is_counted)
        pp_trace_pair(PP_EVENT_WAIT, pp_ref_to(lock), pp_ref_to(use), wait.since);
    return wait;
}

static void leave_queue(struct pp_lock *lock, pp_ticks now) {
    pp_assert(pp_has_waiters(lock));
    pp_shared_add(&lock->queue, (now << PP_WAITER_BITS) - 1);
}

/* Whoever takes `queued_for` leaves the queue, since a jump may also stay within its handler. */
long pp_pass_on_wait(struct pp_wait *wait, const struct pp_call *call) {
    struct pp_lock *outer = pp_local.queued_for;
    pp_local.queued_for = wait->is_queued ? wait->lock : NULL;
    long result = pp_pass_on(call);
    wait->is_queued &= __atomic_exchange_n(&pp_local.queued_for, outer, __ATOMIC_RELAXED) != NULL;
    return result;
}

void pp_abandon_lock_wait(void) {
    struct pp_lock *lock = pp_local.seat && pp_local.queued_for
                               ? __atomic_exchange_n(&pp_local.queued_for, NULL, __ATOMIC_RELAXED)
                               : NULL;
    if (lock)
        leave_queue(lock, pp_now());
}

pp_ticks pp_end_wait(struct pp_wait *wait, enum pp_wait_result result) {
    pp_ticks now = pp_now();
    now = now > wait->since ? now : wait->since;
    bool is_lock = wait->use->mode != PP_CONDITION;
    if (wait->is_queued)
        leave_queue(wait->lock, now);
    if (wait->is_counted && is_lock && result == PP_WAIT_SUCCEEDED)
        forgive_waiting(wait->lock, now);
    wait->result = result;
    wait->stretch = pp_close_wait(&wait->outer, now);
    if (!pp_covers_inner_waits(&wait->outer))
        pp_publish(&pp_local.thread->awaited, 0);
    /* Otherwise the event of the acquisition ends the wait. */
    if (wait->is_counted &&
        (result != PP_WAIT_SUCCEEDED || !is_lock || !(pp.counting & PP_WORD_LOCK)))
        pp_trace_pair(result == PP_WAIT_SUCCEEDED ? PP_EVENT_WOKEN : PP_EVENT_TIMEOUT,
                      pp_ref_to(wait->lock), pp_ref_to(wait->use), now);
    return now;
}

void pp_count_wait(const struct pp_wait *wait, pp_ticks lasted) {
    struct pp_lock_use *use = wait->use;
    struct pp_lock_totals *totals = &wait->lock->totals;
    if (!wait->is_counted || wait->result == PP_WAIT_FAILED || !(pp.counting & PP_LOCK_WORDS))
        return;
    use->wait += lasted;
    pp_shared_add(&totals->wait, lasted);
    pp_keep_longest(&totals->longest_wait, lasted);
    struct pp_histogram *histogram = pp_histogram_of(use->lock_class, use->mode, PP_WAITS);
    if (histogram)
        pp_add_to_histogram(histogram, lasted);
    if (wait->result == PP_WAIT_TIMED_OUT) {
        use->timed_out++;
        pp_shared_add(&totals->timed_out, 1);
    }
    if (use->mode == PP_CONDITION) {
        use->locked++;
        pp_shared_add(&totals->locked, 1);
    }
    if (wait->lock->kind != PP_LOCK_CONDITION && wait->result == PP_WAIT_SUCCEEDED) {
        use->contended++;
        pp_shared_add(&totals->contended, 1);
    }
}
