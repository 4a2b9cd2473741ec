/* The calling thread's shadow stack: the calls of probed functions that are under way, and with
   them the counts, the times and the trace. The thread must have one. */
#ifndef PROFPLUG_RUNTIME_SHADOW_H
#define PROFPLUG_RUNTIME_SHADOW_H

#include "paths/thread.h"

enum { PP_FRAME_CLOCKED = PP_FRAME_TIMED | PP_FRAME_TRACED | PP_FRAME_MEASURED };

/* A flag of the runtime's own: the call's path found no room. */
#define PP_FRAME_PATHLESS (1U << 31)

/* A frame's function, flags and node, as one word. */
typedef uint64_t pp_head __attribute__((may_alias));

PP_INLINE pp_head pp_make_head(uint32_t function_and_flags, pp_ref node) {
    return (pp_head)node << 32 | function_and_flags;
}

PP_INLINE struct pp_frame *pp_top_frame(struct pp_stack *stack) {
    return &stack->frames[stack->depth];
}

PP_INLINE bool pp_has_room_for_frame(const struct pp_stack *stack) {
    return stack->depth + 1 < stack->capacity;
}

/* Gives the thread its first stack, or moves it to one twice the size. While signals are held. */
bool pp_grow_stack(void);

/* There must be room. The frame is written twice: a signal handler's probes must find it whole,
   and may use its place until it is counted in. */
PP_INLINE struct pp_frame *pp_push_frame(struct pp_stack *stack, pp_head head, uintptr_t sp) {
    uint32_t depth = stack->depth + 1;
    struct pp_frame *frame = &stack->frames[depth];
    pp_ref timed_node = head & PP_FRAME_TIMED ? (pp_ref)(head >> 32) : frame[-1].timed_node;
    *(pp_head *)frame = head;
    pp_in_order();
    stack->depth = depth;
    pp_in_order();
    *(pp_head *)frame = head;
    frame->sp = sp;
    frame->timed_node = timed_node;
    return frame;
}

/* The parts of entering and leaving that read the clock. They push and pop the frame too. The
   second pair is for a call that is neither timed nor traced. */
PP_KEEPS_REGISTERS void pp_enter_clocked(pp_head head, uintptr_t sp);
PP_KEEPS_REGISTERS void pp_leave_clocked(void);
PP_KEEPS_REGISTERS void pp_enter_measured(pp_head head, uintptr_t sp);
PP_KEEPS_REGISTERS void pp_leave_measured(void);

/* Records a call. There must be room. */
PP_INLINE void pp_enter_frame(struct pp_stack *stack, pp_head head, uintptr_t sp) {
    if (head & PP_FRAME_COUNTED)
        pp_own_add(&((struct pp_node *)pp_at(head >> 32))->calls, 1);
    if (!(head & PP_FRAME_CLOCKED))
        pp_push_frame(stack, head, sp);
    else if (head & (PP_FRAME_TIMED | PP_FRAME_TRACED))
        pp_enter_clocked(head, sp);
    else
        pp_enter_measured(head, sp);
}

PP_INLINE void pp_leave_frame(struct pp_stack *stack) {
    uint32_t flags = pp_top_frame(stack)->function;
    if (!(flags & PP_FRAME_CLOCKED))
        stack->depth--;
    else if (flags & (PP_FRAME_TIMED | PP_FRAME_TRACED))
        pp_leave_clocked();
    else
        pp_leave_measured();
}

/* Leaves frames whose end no probe saw, until only DEPTH remain. This one also serves a thread that
 * has no stack. */
void pp_leave_frames(uint32_t depth);

/* Gives the time since the last timed probe to NODE, which may be 0. */
void pp_settle_time(pp_ref node, pp_ticks now);

/* `time` is starting or has just stopped. Both are for all threads. */
void pp_start_timing(void);
void pp_stop_timing(void);

#endif
