#include "probes/frames.h"

#include "base/clock.h"
#include "code/wrappers.h"
#include "paths/shortcuts.h"
#include "trace/trace.h"

enum { TRIAL_CALLS = 100, MOST_CHANGES_OF_STACK = 32 };

/* Gives the time since the last probe to the innermost function that is timed. */
static void settle_time(pp_ticks now) {
    if (!(pp.counting & PP_WORD_TIME))
        return;
    uint32_t depth = pp_depth();
    uint32_t timed = depth;
    while (timed && (pp_frames()[timed - 1].function & (PP_FRAME_UNTIMED | PP_FRAME_GONE)))
        timed--;
    if (timed)
        pp_charge_time(pp_resolve_path(timed), now);
    else
        pp_local.thread->timed_until = now;
}

static bool uses_clock(void) {
    return pp.counting & (PP_WORD_TIME | PP_WORD_TRACE_CALLS);
}

static void judge_for_throttle(struct pp_node *node, pp_ticks lasted) {
    node->trial_ticks += lasted;
    if (node->calls >= TRIAL_CALLS && node->trial_ticks < node->calls * pp.throttle_ticks)
        node->flags |= PP_NODE_THROTTLED;
}

/* Records the end of the innermost function, whose frame stays for the caller to deal with. */
static void record_exit(const struct pp_frame *frame) {
    if (!uses_clock() || (frame->function & (PP_FRAME_GONE | PP_FRAME_UNTIMED)))
        return;
    pp_ticks now = pp_now();
    settle_time(now);
    if (pp.counting & PP_WORD_TRACE_CALLS)
        pp_trace_function(PP_TAG_EXIT, frame->function & PP_FRAME_FUNCTION, now);
    if ((pp.counting & PP_WORD_THROTTLE) && frame->entered && frame->node)
        judge_for_throttle(pp_at(frame->node), now - frame->entered);
}

static bool was_called_for_held(const struct pp_frame *held, uintptr_t sp) {
    return (held->function & PP_FRAME_HELD) && held->sp - sp == PP_HOLD_GAP;
}

/* Coroutines on a switch that the runtime cannot see leave frames behind, which would pile up for
   the whole run. They give themselves away, since a real stack only descends. */
static void drop_stray_frames(void) {
    const struct pp_frame *frames = pp_frames();
    uint32_t depth = pp_depth();
    uint32_t sound = depth;
    uint32_t changes = 0;
    for (uint32_t i = depth - 1; i > 0; i--) {
        if (frames[i].sp >= frames[i - 1].sp) {
            sound = i;
            changes++;
        }
    }
    if (changes > MOST_CHANGES_OF_STACK) {
        pp_lose(PP_LOSS_STRAY_FRAMES, depth - sound);
        pp_leave_frames(sound);
    }
}

void pp_enter_frame(uint32_t function, uintptr_t sp) {
    bool is_full = pp_local.shadow->top + PP_FRAME_SIZE == pp_local.shadow->limit;
    if (is_full && pp_stack_can_grow())
        drop_stray_frames();
    struct pp_frame *caller = pp_top_frame();
    bool is_too_deep = (is_full && !pp_stack_can_grow()) || (!caller && pp_depth());
    if (!(pp.counting & (PP_WORD_CALLS | PP_WORD_TRACE_CALLS)) || is_too_deep) {
        pp_push_frame(function, 0, sp);
        return;
    }
    if (caller && !(caller->function & PP_FRAME_GONE) && pp_continues(caller->function, function)) {
        pp_push_frame(function | PP_FRAME_UNTIMED, pp_ref_of(pp_current_node()), sp);
        return;
    }
    if (caller && caller != pp_frames() && was_called_for_held(caller, sp)) {
        record_exit(caller);
        caller->function |= PP_FRAME_GONE;
    }

    struct pp_node *node = NULL;
    if (pp.counting & PP_WORD_CALLS) {
        node = pp_child(&pp_local.seat->tree, pp_current_node(), PP_INDEX_CALLEE, function);
        pp_own_add(&node->calls, 1);
    }
    bool is_timed = uses_clock() && !(node && (node->flags & PP_NODE_THROTTLED));
    pp_ticks now = is_timed ? pp_now() : 0;
    if (is_timed)
        settle_time(now);
    if (is_timed && (pp.counting & PP_WORD_TRACE_CALLS))
        pp_trace_function(PP_TAG_ENTER, function, now);
    struct pp_frame *frame = pp_push_frame(
        function | (uses_clock() && !is_timed ? PP_FRAME_UNTIMED : 0), pp_ref_of(node), sp);
    if (!frame)
        return;
    frame->entered = now;
    if (node && node->function)
        pp_remember_callee(frame - 1, pp_head_of(frame));
}

void pp_leave_frame(void) {
    const struct pp_frame *frame = pp_top_frame();
    if (frame)
        record_exit(frame);
    if (pp_local.shadow->top >= 0)
        pp_local.shadow->top -= PP_FRAME_SIZE;
}

void pp_leave_frames(uint32_t depth) {
    struct pp_shadow *shadow = pp_local.shadow;
    if (shadow->top >= shadow->limit)
        shadow->top = shadow->limit - PP_FRAME_SIZE;
    shadow->leaf = 0; /* a signal handler may have jumped out of one */
    while (pp_depth() > depth)
        pp_leave_frame();
}

/* Whether SP lies among calls too deep to have been stored. */
static bool is_beyond_limit(uintptr_t sp) {
    return !pp_top_frame() && pp_depth() && pp_frames()[pp_depth() - 1].sp > sp;
}

void pp_leave_frames_below(uintptr_t sp) {
    uint32_t depth = pp_depth();
    while (depth && pp_frames()[depth - 1].sp <= sp)
        depth--;
    if (!is_beyond_limit(sp))
        pp_leave_frames(depth);
}

void pp_resync(uint32_t function, uintptr_t sp) {
    if (is_beyond_limit(sp))
        return;
    const struct pp_frame *frames = pp_frames();
    for (uint32_t depth = pp_depth(); depth; depth--) {
        if ((frames[depth - 1].function & PP_FRAME_FUNCTION) == function &&
            frames[depth - 1].sp > sp) {
            pp_leave_frames(depth);
            return;
        }
    }
    /* It ran on another stack, or before the thread was seated. Its exit probe needs a frame. */
    pp_leave_frames_below(sp);
    pp_push_frame(function | PP_FRAME_UNTIMED, 0, sp + 1);
}

/* BELOW may be a stray frame, and the place of its jump another function's by now. */
static bool runs_in_held_call(const struct pp_frame *below, uintptr_t sp) {
#ifdef __x86_64__
    if (*(const uintptr_t *)sp != (uintptr_t)pp_after_held_call)
        return false;
#endif
    return was_called_for_held(below, sp);
}

bool pp_prepare_tail_call(uintptr_t sp, uintptr_t jump, bool callee_is_probed) {
    struct pp_frame *frame = pp_top_frame();
    bool is_root = frame == pp_frames();
    if (!frame || frame->sp != sp || (callee_is_probed && !is_root)) {
        pp_leave_frame();
        return false;
    }
    struct pp_frame *below = frame - 1;
    if (is_root || below == pp_frames() || !runs_in_held_call(below, sp)) {
        frame->function |= PP_FRAME_HELD;
        return true;
    }
    /* It takes over the held call that it runs in, so a chain of tail calls needs no more stack. */
    if (!(below->function & PP_FRAME_GONE) && pp_continues(below->function, frame->function)) {
        below->function =
            (below->function & ~PP_FRAME_FUNCTION) | (frame->function & PP_FRAME_FUNCTION);
    } else {
        below->function = frame->function | PP_FRAME_HELD;
        below->node = frame->node;
        below->entered = frame->entered;
    }
    *(uintptr_t *)(below->sp - PP_HELD_JUMP_SLOT) = jump;
    pp_local.shadow->top -= PP_FRAME_SIZE;
    return false;
}

void pp_replace_frames(const struct pp_frame *frames, uint32_t depth, bool keep_nodes) {
    pp_ticks now = uses_clock() ? pp_now() : 0;
    settle_time(now);
    pp_local.shadow->top = PP_EMPTY_STACK;
    for (uint32_t i = 0; i < depth; i++)
        pp_push_frame(frames[i].function, keep_nodes ? frames[i].node : 0, frames[i].sp);
    if (pp.counting & PP_WORD_TRACE_CALLS)
        pp_trace_stack(now);
}
