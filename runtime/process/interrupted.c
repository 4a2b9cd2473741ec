#include "process/interrupted.h"

#include "base/message.h"
#include "base/text.h"
#include "heap/blocks.h"
#include "paths/thread.h"

/* Made before the fork, since the parent writes on as soon as that is over. */
static __thread void *copy;
static __thread size_t copy_size;

/* Most waits keep nothing of the recording across the real call. Those for locks do. */
static bool is_in_plain_wait(void) {
    return pp_local.thread->wait.since && pp_local.thread->wait.awaits != PP_AWAITS_LOCK;
}

static bool has_interrupted_runtime(const struct pp_caller *caller) {
    struct pp_walk *walk = pp_local.seat->walk;
    bool is_past_signal = false, was_in_runtime = false;
    unsigned wrapped_calls = 0;
    pp_walk_from_call(walk, caller, &caller->fp);
    do {
        const struct pp_instruction *next =
            pp_instruction_at(&walk->cursor, walk->unwinder.pc, walk->next_kind);
        bool is_in_runtime = next && (next->flags & PP_IN_RUNTIME);
        if (is_in_runtime && walk->next_kind == PP_INTERRUPTED_AT)
            return true;
        is_past_signal |= walk->next_kind == PP_INTERRUPTED_AT;
        wrapped_calls += is_past_signal && is_in_runtime && !was_in_runtime;
        was_in_runtime = is_in_runtime;
    } while (pp_walk_on(walk));
    return wrapped_calls > is_in_plain_wait();
}

__attribute__((noinline)) void pp_prepare_if_interrupted(void) {
    pp_hold_signals();
    if (has_interrupted_runtime(&PP_CALLER)) {
        pp_enter_critical();
        copy_size = pp.header->used;
        if ((copy = pp_map_pages(copy_size)))
            pp_copy(copy, pp.header, copy_size);
        pp_leave_critical();
    }
    pp_release_signals();
}

void pp_end_interrupted_fork(void) {
    if (copy)
        pp_unmap_pages(copy, copy_size);
    copy = NULL;
}

bool pp_carry_on_unrecorded(void) {
    if (!copy)
        return false;
    pp_hold_signals();
    pp_free_critical_section();
    pp_detach_recording(copy, copy_size);
    pp_end_interrupted_fork();
    pp.tracked = pp.counting = 0;
    pp_block_filter = NULL;
    pp_resume_thread();
    pp_local.seat->samples.has_timer = false;
    pp_say("not recording this child process: a signal handler forked it during a wrapped call");
    pp_release_signals();
    return true;
}
