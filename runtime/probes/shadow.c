#include "probes/shadow.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    FIRST_CAPACITY = 42,
    LARGEST_CAPACITY = FIRST_CAPACITY << 15,
    TRIAL_CALLS = 100,
};

bool pp_grow_stack(void) {
    struct pp_seat *seat = pp_local.seat;
    const struct pp_stack *old = seat->stack;
    uint32_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    if (capacity > LARGEST_CAPACITY || pp_recording_is_full())
        return false;
    pp_enter_critical();
    struct pp_stack *stack = pp_begin_record(sizeof *stack + capacity * sizeof *stack->frames);
    if (stack) {
        stack->capacity = capacity;
        stack->depth = old ? old->depth : 0;
        if (old)
            pp_copy(stack->frames, old->frames, old->capacity * sizeof *old->frames);
        pp_local.stack = seat->stack = pp_finish(stack, PP_STACK);
        pp_publish(&seat->thread->stack, pp_ref_of(stack));
    }
    pp_leave_critical();
    return stack;
}

PP_INLINE void judge_for_throttle(struct pp_node *node, pp_ticks lasted) {
    node->trial_ticks += lasted;
    if (node->calls >= TRIAL_CALLS && node->trial_ticks < node->calls * pp.throttle_ticks)
        node->flags |= PP_NODE_THROTTLED;
}

/* A recursive call is part of the outermost. */
PP_INLINE bool is_recursive(const struct pp_frame *frame) {
    for (const struct pp_frame *outer = frame - 1; outer > pp_local.stack->frames; outer--)
        if (!((outer->function ^ frame->function) & PP_FRAME_FUNCTION))
            return true;
    return false;
}

PP_INLINE struct pp_slow_times *slow_times_of(const struct pp_frame *frame) {
    return pp_counts_slow() ? pp_known_slow_times(frame->function & PP_FRAME_FUNCTION) : NULL;
}

PP_KEEPS_REGISTERS void pp_measure_frame(pp_ticks now, const struct pp_frame *frame) {
    struct pp_slow_times *times = slow_times_of(frame);
    if (!times)
        judge_for_throttle(pp_at(frame->node), now - frame->entered);
    else if (!is_recursive(frame))
        pp_measure_call(times, frame->entered, now);
}

void pp_leave_frames(uint32_t depth) {
    while (pp_local.generations.probes == pp.generations.probes && pp_local.stack->depth > depth) {
        struct pp_frame *frame = pp_top_frame(pp_local.stack);
        struct pp_slow_times *times =
            frame->function & PP_FRAME_MEASURED ? slow_times_of(frame) : NULL;
        if (times) {
            pp_shared_add(&((struct pp_slow_subject *)pp_at(times->subject))->abandoned, 1);
            frame->function &= ~(uint32_t)PP_FRAME_MEASURED;
        }
        pp_leave_frame(pp_local.stack, frame, frame->function);
    }
}

void pp_start_timing(void) {
    pp_ticks now = pp_now();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        pp_publish(&seat->thread->timed_until, now);
}

/* A thread's time is charged at its next probe. There will be none now, so this charges the
   rest. */
void pp_stop_timing(void) {
    pp_ticks now = pp_now();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        pp_ref stack = pp_load(&seat->thread->stack);
        pp_ref node = stack ? pp_top_frame(pp_at(stack))->timed_node : 0;
        pp_ticks since = pp_load(&seat->thread->timed_until);
        if (node && since < now && seat->thread->state == PP_THREAD_LIVE)
            pp_shared_add(&((struct pp_node *)pp_at(node))->own_ticks, (int64_t)(now - since));
    }
}
