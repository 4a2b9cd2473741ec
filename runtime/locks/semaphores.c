/* A semaphore has no holder, so it is counted as a condition is. */
#include "locks/calls.h"

#include "locks/handover.h"
#include "trace/trace.h"

#include <semaphore.h>

static struct pp_attempt prepare(const struct pp_call *call) {
    return pp_attempt_of_call(pp_subject_of(call), PP_FAMILY_SEMAPHORE, PP_CONDITION, call->caller);
}

/* The record is found first, since the semaphore may be gone once the call has succeeded. */
static long take_at_once(const struct pp_call *call) {
    struct pp_attempt attempt = pp_counts_holds() ? prepare(call) : (struct pp_attempt){0};
    long result = pp_pass_on(call);
    if (attempt.use && (int)result == 0) {
        attempt.use->locked++;
        pp_shared_add(&attempt.lock->totals.locked, 1);
    } else if (attempt.use && errno == EAGAIN) {
        attempt.use->try_failed++;
        pp_shared_add(&attempt.lock->totals.try_failed, 1);
    }
    return result;
}

long pp_take_semaphore(const struct pp_call *call, bool is_timed) {
    int value = 0;
    if (sem_getvalue(pp_subject_of(call), &value) == 0 && value > 0)
        return take_at_once(call);
    struct pp_attempt attempt = prepare(call);
    if (!attempt.use)
        return pp_pass_on(call);
    struct pp_wait wait = pp_begin_wait(attempt.lock, attempt.use, is_timed, NULL);
    pp_shared_add(&attempt.lock->readers, 1);
    long result = pp_pass_on(call);
    pp_shared_add(&attempt.lock->readers, -1U);
    pp_ticks now = pp_end_wait(&wait, pp_result_of_wait(result, call->api));
    pp_count_wait(&wait, now - wait.since);
    if (wait.stretch && wait.result == PP_WAIT_SUCCEEDED)
        pp_explain_by_signaller(wait.stretch, attempt.lock);
    return result;
}

long pp_try_semaphore(const struct pp_call *call) {
    return take_at_once(call);
}

long pp_post_semaphore(const struct pp_call *call) {
    struct pp_lock *semaphore = pp_search_locks(pp_subject_of(call), PP_FAMILY_SEMAPHORE);
    if (!semaphore && pp_counts_holds())
        semaphore =
            pp_add_lock(pp_subject_of(call), PP_FAMILY_SEMAPHORE, pp_place_of(call->caller));
    if (semaphore && pp_counts_holds())
        pp_shared_add(&semaphore->totals.changed, 1);
    if (semaphore && pp_load(&semaphore->readers)) {
        pp_ticks now = pp_now();
        pp_note_signal(semaphore, call->caller, now);
        if (pp.counting & PP_WORD_TRACE)
            pp_trace_pair(PP_EVENT_SIGNAL, pp_ref_to(semaphore),
                          pp_ref_to(pp_node_of(call->caller)), now);
    }
    return call->real(call->arguments[0]);
}
