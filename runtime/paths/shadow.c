#include "paths/shadow.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "code/wrappers.h"
#include "paths/shortcuts.h"
#include "trace/trace.h"

enum {
    FIRST_CAPACITY = 84, /* fills 2 KiB */
    LARGEST_CAPACITY = FIRST_CAPACITY << 14,
    TRIAL_CALLS = 100,
    MOST_CHANGES_OF_STACK = 32,
};

static uint32_t capacity_of(const struct pp_shadow *shadow) {
    return (uint32_t)(shadow->limit - PP_FIRST_FRAME) / PP_FRAME_SIZE;
}

bool pp_grow_stack(struct pp_seat *seat) {
    struct pp_stack *old = seat->stack;
    size_t capacity = old ? 2 * (size_t)capacity_of(&old->shadow) : FIRST_CAPACITY;
    struct pp_stack *stack = pp_begin_record(sizeof *stack + capacity * PP_FRAME_SIZE);
    if (!stack)
        return false;
    stack->shadow.top = PP_EMPTY_STACK;
    if (old) {
        pp_copy(&stack->shadow, &old->shadow, (size_t)old->shadow.limit);
        old->shadow.last_call = 0;
    }
    stack->shadow.limit = (int32_t)(PP_FIRST_FRAME + capacity * PP_FRAME_SIZE);
    pp_publish(&seat->stack, pp_finish(stack, PP_STACK));
    pp_publish(&seat->thread->stack, pp_ref_of(stack));
    return true;
}

static bool can_grow(void) {
    return capacity_of(pp_local.shadow) < LARGEST_CAPACITY && !pp_recording_is_full();
}

static bool grow_own_stack(void) {
    if (!can_grow())
        return false;
    pp_enter_critical();
    bool grown = pp_grow_stack(pp_local.seat);
    pp_use_seat(pp_local.seat);
    pp_leave_critical();
    return grown;
}

/* The new innermost frame, or null if it can only be counted. */
static struct pp_frame *push(uint32_t function, pp_ref node, uintptr_t sp) {
    /* A function that began before the thread was seated has left without having entered. */
    int32_t top = pp_local.shadow->top < 0 ? PP_FIRST_FRAME : pp_local.shadow->top + PP_FRAME_SIZE;
    if (top >= pp_local.shadow->limit && !(top == pp_local.shadow->limit && grow_own_stack())) {
        static PP_PER_RECORDING bool has_complained;
        if (!has_complained && !pp_recording_is_full())
            pp_say("1376256 nested calls are the limit; deeper ones are not recorded");
        has_complained = true;
        pp_lose(PP_LOSS_DEPTH, 1);
        pp_local.shadow->top = top < INT32_MAX / 2 ? top : top - PP_FRAME_SIZE;
        return NULL;
    }
    struct pp_frame *frame = pp_frame_at(pp_local.shadow, (uint32_t)top);
    *frame = (struct pp_frame){function, node, sp, 0};
    pp_in_order();
    pp_local.shadow->top = top;
    pp_in_order();
    *frame = (struct pp_frame){function, node, sp, 0}; /* a signal handler may have used it */
    return frame;
}

static struct pp_node *step_down(struct pp_node *node, uint32_t function, enum pp_index_tag tag) {
    function &= PP_FRAME_FUNCTION;
    if (pp_continues(node->function, function))
        return node;
    return pp_child(&pp_local.seat->tree, node, tag, function);
}

/* The node of the outermost COUNT frames, of DEPTH in all. Each frame keeps its own for next time.
 */
static struct pp_node *resolve(uint32_t count, uint32_t depth) {
    struct pp_frame *frames = pp_frames();
    uint32_t known = count;
    while (known &&
           (!frames[known - 1].node || pp_frame_is_hidden(frames, known - 1, depth, PP_HOLD_GAP)))
        known--;
    struct pp_node *node = known ? pp_at(frames[known - 1].node) : pp_local.seat->tree.root;
    for (uint32_t i = known; i < count; i++) {
        if (pp_frame_is_hidden(frames, i, depth, PP_HOLD_GAP))
            continue;
        pp_head known_head = pp_known_callee(&frames[i] - 1, frames[i].function, 0);
        struct pp_node *caller = node;
        node = known_head ? pp_at(known_head >> 32)
                          : step_down(caller, frames[i].function, PP_INDEX_CALLEE);
        frames[i].node = pp_ref_of(node);
        if (!known_head && node->function == frames[i].function &&
            !(node->flags & PP_NODE_THROTTLED))
            pp_remember_callee(&frames[i] - 1, pp_head_of(&frames[i]));
    }
    return node;
}

struct pp_node *pp_resolve_path(void) {
    uint32_t depth = pp_depth();
    return resolve(depth, depth);
}

struct pp_node *pp_unfolded_node(void) {
    struct pp_node *node = pp_current_node();
    uint32_t depth = pp_depth();
    if (node->depth == depth)
        return node;
    const struct pp_frame *frames = pp_frames();
    node = pp_local.seat->tree.root;
    for (uint32_t i = 0; i < depth; i++)
        if (!pp_frame_is_hidden(frames, i, depth, PP_HOLD_GAP))
            node = step_down(node, frames[i].function, PP_INDEX_UNFOLDED_CALLEE);
    return node;
}

/* Gives the time since the last probe to the innermost function that is timed. */
static void settle_time(pp_ticks now) {
    if (!(pp.counting & PP_WORD_TIME))
        return;
    uint32_t depth = pp_depth();
    uint32_t timed = depth;
    while (timed && (pp_frames()[timed - 1].function & (PP_FRAME_UNTIMED | PP_FRAME_GONE)))
        timed--;
    if (timed)
        pp_charge_time(resolve(timed, timed), now);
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
    if (is_full && can_grow())
        drop_stray_frames();
    struct pp_frame *caller = pp_top_frame();
    bool is_too_deep = (is_full && !can_grow()) || (!caller && pp_depth());
    if (!(pp.counting & (PP_WORD_CALLS | PP_WORD_TRACE_CALLS)) || is_too_deep) {
        push(function, 0, sp);
        return;
    }
    if (caller && !(caller->function & PP_FRAME_GONE) && pp_continues(caller->function, function)) {
        push(function | PP_FRAME_UNTIMED, pp_ref_of(pp_current_node()), sp);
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
    struct pp_frame *frame =
        push(function | (uses_clock() && !is_timed ? PP_FRAME_UNTIMED : 0), pp_ref_of(node), sp);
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
    push(function | PP_FRAME_UNTIMED, 0, sp + 1);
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
        push(frames[i].function, keep_nodes ? frames[i].node : 0, frames[i].sp);
    if (pp.counting & PP_WORD_TRACE_CALLS)
        pp_trace_stack(now);
}
