#include "locks/waiting.h"

#include "locks/held.h"
#include "locks/unrecorded.h"
#include "trace/trace.h"

PP_PER_RECORDING uint32_t pp_waiter_counts[1 << PP_WAITER_COUNT_BITS];

static int32_t holder_shown_by(const struct pp_lock *lock) {
    const void *address = (const void *)lock->name.address;
    if (lock->kind == PP_LOCK_RWLOCK)
        return pp_load(&((const pthread_rwlock_t *)address)->__data.__cur_writer);
    if (pp_family_of(lock->kind) == PP_FAMILY_MUTEX)
        return pp_load(&((const pthread_mutex_t *)address)->__data.__owner);
    return 0;
}

/* Under lock:contended, the waiting done so far is no later holder's fault. */
static void forgive_waiting(struct pp_lock *lock, pp_ticks now) {
    if (pp.counting & PP_WORD_LOCK_CONTENDED)
        __atomic_store_n(&lock->waiting_blamed, pp_waiting_until(lock, now), __ATOMIC_RELAXED);
}

struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed) {
    struct pp_wait wait = {lock, use, pp_now(), pp.counting & PP_LOCK_WORDS};
    if (wait.is_counted && use->mode != PP_CONDITION) {
        if (!pp_has_waiters(lock))
            forgive_waiting(lock, wait.since);
        pp_shared_add(&lock->queue, 1 - (wait.since << PP_WAITER_BITS));
        pp_shared_add(pp_waiter_count_for(lock->name.address), 1);
    }
    pp_record_unrecorded_holds();
    struct pp_thread *thread = pp_local.thread;
    thread->awaited_use = pp_ref_of(use);
    thread->waiting_since = wait.since;
    thread->wait_is_timed = is_timed;
    thread->awaited_holder = holder_shown_by(lock);
    pp_note_position(pp_at(use->node), wait.since);
    pp_publish(&thread->awaited, pp_ref_of(lock));
    if (wait.is_counted)
        pp_trace_pair(PP_EVENT_WAIT, pp_ref_of(lock), pp_ref_of(use), wait.since);
    return wait;
}

static void count_wait(const struct pp_wait *wait, enum pp_wait_result result, pp_ticks lasted) {
    struct pp_lock_use *use = wait->use;
    struct pp_lock_totals *totals = &wait->lock->totals;
    use->wait += lasted;
    pp_shared_add(&totals->wait, lasted);
    pp_keep_longest(&totals->longest_wait, lasted);
    struct pp_histogram *histogram = pp_histogram_of(use->lock_class, use->mode, PP_WAITS);
    if (histogram)
        pp_add_to_histogram(histogram, lasted);
    if (result == PP_WAIT_TIMED_OUT) {
        use->timed_out++;
        pp_shared_add(&totals->timed_out, 1);
    }
    if (use->mode == PP_CONDITION) {
        use->locked++;
        pp_shared_add(&totals->locked, 1);
    } else if (result == PP_WAIT_SUCCEEDED) {
        use->contended++;
        pp_shared_add(&totals->contended, 1);
    }
}

pp_ticks pp_end_wait(const struct pp_wait *wait, enum pp_wait_result result) {
    pp_ticks now = pp_now();
    now = now > wait->since ? now : wait->since;
    bool is_condition = wait->use->mode == PP_CONDITION;
    pp_publish(&pp_local.thread->awaited, 0);
    if (!wait->is_counted)
        return now;
    if (!is_condition) {
        pp_shared_add(&wait->lock->queue, (now << PP_WAITER_BITS) - 1);
        pp_shared_add(pp_waiter_count_for(wait->lock->name.address), -1U);
    }
    if (!is_condition && result == PP_WAIT_SUCCEEDED)
        forgive_waiting(wait->lock, now);
    if (result != PP_WAIT_FAILED && (pp.counting & PP_LOCK_WORDS))
        count_wait(wait, result, now - wait->since);
    /* Otherwise the event of the acquisition ends the wait. */
    if (result != PP_WAIT_SUCCEEDED || is_condition || !(pp.counting & PP_WORD_LOCK))
        pp_trace_pair(result == PP_WAIT_SUCCEEDED ? PP_EVENT_WOKEN : PP_EVENT_TIMEOUT,
                      pp_ref_of(wait->lock), pp_ref_of(wait->use), now);
    return now;
}

struct pp_blame pp_take_blame(void *address, enum pp_lock_family family) {
    struct pp_lock *lock =
        pp.counting & PP_WORD_LOCK_CONTENDED ? pp_find_lock(address, family) : NULL;
    if (!lock || !pp_has_waiters(lock))
        return (struct pp_blame){0};
    uint64_t waiting = pp_waiting_until(lock, pp_now());
    uint64_t earlier = __atomic_exchange_n(&lock->waiting_blamed, waiting, __ATOMIC_RELAXED);
    return (struct pp_blame){lock->name.lock_class, (int64_t)(waiting - earlier) > 0
                                                        ? (waiting - earlier) >> PP_WAITER_BITS
                                                        : 0};
}

void pp_charge_blame(struct pp_blame blame, const struct pp_caller *caller) {
    struct pp_lock_use *use =
        blame.waiting ? pp_use_of_class(pp_node_of(caller), blame.lock_class, PP_EXCLUSIVE) : NULL;
    if (use)
        use->blame += blame.waiting;
}
