#include "wall/waits.h"

#include "paths/capture.h"
#include "wall/details.h"

#include <linux/futex.h>

/* Puts WAIT in the thread's record. It is written twice, because a signal handler may overwrite it
   until `since` is set. */
static void show(const struct pp_open_wait *wait) {
    struct pp_open_wait *shown = &pp_local.thread->wait;
    struct pp_open_wait hidden = *wait;
    hidden.since = 0;
    *shown = hidden;
    pp_publish(&shown->since, wait->since);
    pp_in_order();
    *shown = *wait;
}

static struct pp_stretch *end_shown_wait(pp_ticks now) {
    struct pp_open_wait *shown = &pp_local.thread->wait;
    struct pp_open_wait wait = *shown;
    struct pp_stretch *stretch = wait.since && pp_counts_wall() ? pp_charge_wait(&wait, now) : NULL;
    if (wait.since && wait.node)
        pp_note_position(pp_at(wait.node), now);
    pp_publish(&shown->since, 0);
    return stretch;
}

/* A wait from before the thread's start belongs to the parent of a fork, so its references must not
   be followed. */
bool pp_covers_inner_waits(const struct pp_open_wait *wait) {
    return wait->since > pp_local.thread->started && wait->awaits == PP_AWAITS_LOCK &&
           ((const struct pp_lock_class *)pp_at(wait->detail))->kind == PP_LOCK_DECLARED;
}

void pp_open_wait(const struct pp_open_wait *wait, struct pp_open_wait *outer) {
    outer->since = 0;
    if (pp_unlikely(pp_local.thread->wait.since)) {
        *outer = pp_local.thread->wait;
        if (pp_covers_inner_waits(outer))
            return;
        end_shown_wait(wait->since);
    }
    show(wait);
}

/* If a signal handler has forked, OUTER refers to the parent's recording and is not shown again.
   Nor is it if no wait is shown: coroutines that yield inside a library's `read` end their waits in
   any order, so OUTER may be over. */
struct pp_stretch *pp_close_wait(const struct pp_open_wait *outer, pp_ticks now) {
    if (pp_unlikely(!pp_local.seat || pp_covers_inner_waits(outer)))
        return NULL;
    bool resumes =
        pp_unlikely(outer->since > pp_local.thread->started) && pp_local.thread->wait.since;
    struct pp_stretch *stretch = end_shown_wait(now);
    if (resumes) {
        struct pp_open_wait resumed = *outer;
        resumed.since = now;
        show(&resumed);
    }
    return stretch;
}

void pp_abandon_wait(void) {
    if (!pp_local.seat)
        return;
    if (pp_local.seat->ledger)
        pp_local.seat->ledger->is_busy = false;
    if (pp_local.thread->wait.since)
        end_shown_wait(pp_now());
}

bool pp_open_call_wait(const struct pp_caller *caller, enum pp_cause cause, const char *detail,
                       int fd, struct pp_open_wait *outer) {
    if (!pp_thread_records())
        return false;
    struct pp_open_wait wait = {.subject = (uint64_t)fd,
                                .node = pp_ref_to(pp_node_of(caller)),
                                .detail = pp_detail(detail),
                                .cause = cause};
    wait.since = pp_now();
    pp_open_wait(&wait, outer);
    return true;
}

static long pass_on_syscall(const struct pp_call *call) {
    const long *a = call->arguments;
    return pp_real[PP_CALL_syscall](call->kind, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static bool is_futex_wait(long operation) {
    operation &= FUTEX_CMD_MASK;
    return operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ||
           operation == FUTEX_LOCK_PI || operation == FUTEX_WAIT_REQUEUE_PI;
}

bool pp_try_waiting_syscall(long number, const struct pp_call *call, long *result) {
    const struct pp_system_wait *wait = pp_system_wait_for(number);
    if (!wait || (number == SYS_futex && !is_futex_wait((int)call->arguments[1])))
        return false;
    struct pp_call numbered = *call;
    numbered.kind = (int)number;
    *result = pp_wait_in(pass_on_syscall, &numbered, wait->cause, wait->name,
                         wait->has_descriptor ? (int)call->arguments[0] : -1);
    return true;
}

#define PP_MASKED_WAIT_CALL(...) /* in cpu/masked_waits.c */

/* While `wall` is off a wrapper only jumps on, and leaves no frame above a blocked call. */
#define PP_WAIT_CALL(name, shown, cause, descriptor)                                               \
    __attribute__((noinline)) static long timed_##name(long a, long b, long c, long d, long e,     \
                                                       long f) {                                   \
        struct pp_call call = {pp_real[PP_CALL_##name], {a, b, c, d, e, f}, .caller = &PP_CALLER}; \
        return pp_wait_in(pp_pass_on, &call, PP_CAUSE_##cause, shown,                              \
                          (descriptor) < 0 ? -1 : (int)a);                                         \
    }                                                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d, long e, long f) {                \
        return pp_counts_wall() ? timed_##name(a, b, c, d, e, f)                                   \
                                : pp_real[PP_CALL_##name](a, b, c, d, e, f);                       \
    }
#include "profplug/wrapped_calls.def"
