#include "locks/waiting.h"

#include "locks/held.h"
#include "trace/trace.h"

struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed) {
    struct pp_wait wait = {lock, use, pp_now(), pp.counting & PP_WORD_LOCK};
    struct pp_thread *thread = pp_local.thread;
    thread->awaited_use = pp_ref_of(use);
    thread->waiting_since = wait.since;
    thread->wait_is_timed = is_timed;
    pp_publish(&thread->awaited, pp_ref_of(lock));
    if (wait.is_counted && use->mode != PP_CONDITION)
        pp_shared_add(&lock->queue, 1 - (wait.since << PP_WAITER_BITS));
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
    if (!is_condition)
        pp_shared_add(&wait->lock->queue, (now << PP_WAITER_BITS) - 1);
    if (result != PP_WAIT_FAILED && (pp.counting & PP_WORD_LOCK))
        count_wait(wait, result, now - wait->since);
    if (result != PP_WAIT_SUCCEEDED || is_condition)
        pp_trace_pair(result == PP_WAIT_SUCCEEDED ? PP_EVENT_WOKEN : PP_EVENT_TIMEOUT,
                      pp_ref_of(wait->lock), pp_ref_of(wait->use), now);
    return now;
}
