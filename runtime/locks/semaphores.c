/* A semaphore has no holder, so it is counted as a condition is. */
#include "locks/calls.h"

#include "locks/handover.h"
#include "trace/trace.h"

static struct pp_attempt prepare(const struct pp_call *call) {
    return pp_attempt_of_call(pp_subject_of(call), PP_FAMILY_SEMAPHORE, PP_CONDITION, call->caller);
}

/* The record is found before the real call, since the semaphore may be gone once that succeeds. */
static struct pp_attempt prepare_if_counted(const struct pp_call *call) {
    return pp_counts_holds() ? prepare(call) : (struct pp_attempt){0};
}

static long count_without_wait(struct pp_attempt attempt, long result) {
    if (attempt.use && (int)result == 0) {
        attempt.use->locked++;
        pp_shared_add(&attempt.lock->totals.locked, 1);
    } else if (attempt.use && errno == EAGAIN) {
        attempt.use->try_failed++;
        pp_shared_add(&attempt.lock->totals.try_failed, 1);
    }
    return result;
}

/* Makes CALL with a deadline before 1970, which glibc does not take to the kernel. Unlike
   sem_trywait, that still acts on a cancellation, and refuses a bad clock or deadline. */
static long take_if_free(const struct pp_call *call, int deadline) {
    struct timespec past = {.tv_sec = -1};
    if (!deadline)
        return pp_real[PP_CALL_sem_timedwait](call->arguments[0], &past);
    struct pp_call brief = *call;
    past.tv_nsec = ((const struct timespec *)call->arguments[deadline])->tv_nsec;
    brief.arguments[deadline] = (long)&past;
    return pp_pass_on(&brief);
}

long pp_take_semaphore(const struct pp_call *call, int deadline) {
    struct pp_attempt attempt = prepare_if_counted(call);
    int error = errno;
    long result = take_if_free(call, deadline);
    if ((int)result == 0 || errno != ETIMEDOUT)
        return count_without_wait(attempt, result);
    errno = error;
    if (!attempt.lock)
        attempt = prepare(call);
    if (!attempt.use)
        return pp_pass_on(call);
    struct pp_wait wait = pp_begin_wait(attempt.lock, attempt.use, deadline, NULL);
    pp_shared_add(&attempt.lock->readers, 1);
    result = pp_pass_on(call);
    pp_shared_add(&attempt.lock->readers, -1U);
    pp_ticks now = pp_end_wait(&wait, pp_result_of_wait(result, call->api));
    pp_count_wait(&wait, now - wait.since);
    if (wait.stretch && wait.result == PP_WAIT_SUCCEEDED)
        pp_explain_by_signaller(wait.stretch, attempt.lock);
    return result;
}

long pp_try_semaphore(const struct pp_call *call) {
    struct pp_attempt attempt = prepare_if_counted(call);
    return count_without_wait(attempt, pp_pass_on(call));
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
