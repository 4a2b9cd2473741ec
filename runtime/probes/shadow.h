/* The calling thread's shadow stack, and the path that it stands for. The thread must be seated. */
#ifndef PROFPLUG_RUNTIME_SHADOW_H
#define PROFPLUG_RUNTIME_SHADOW_H

#include "paths/thread.h"

enum {
    PP_FIRST_FRAME = sizeof(struct pp_shadow),
    PP_FRAME_SIZE = sizeof(struct pp_frame),
    PP_EMPTY_STACK = PP_FIRST_FRAME - PP_FRAME_SIZE,
};

PP_INLINE struct pp_frame *pp_frame_at(struct pp_shadow *shadow, uint32_t offset) {
    return (struct pp_frame *)((char *)shadow + offset);
}

/* Null if the stack is empty, or deeper than it can store. */
PP_INLINE struct pp_frame *pp_top_frame(void) {
    struct pp_shadow *shadow = pp_local.shadow;
    uint32_t top = (uint32_t)shadow->top;
    return pp_likely(top < (uint32_t)shadow->limit) ? pp_frame_at(shadow, top) : NULL;
}

PP_INLINE struct pp_frame *pp_frames(void) {
    return pp_frame_at(pp_local.shadow, PP_FIRST_FRAME);
}

PP_INLINE uint32_t pp_depth(void) {
    return pp_shadow_depth(pp_local.shadow->top, pp_local.shadow->limit);
}

/* Moves SEAT to a stack twice the size, or gives it its first. Within the critical section. */
bool pp_grow_stack(struct pp_seat *seat);

/* Whether the calling thread's can, which it does by itself when it is full. */
bool pp_stack_can_grow(void);

/* The new innermost frame, or null if it can only be counted. */
struct pp_frame *pp_push_frame(uint32_t function, pp_ref node, uintptr_t sp);

/* The node of the outermost DEPTH frames. Each frame keeps its own for next time. */
struct pp_node *pp_resolve_path(uint32_t depth);

/* The node of the innermost frame, or the root. */
PP_INLINE struct pp_node *pp_current_node(void) {
    const struct pp_frame *frame = pp_top_frame();
    if (pp_likely(frame && frame->node && !(frame->function & PP_FRAME_GONE)))
        return pp_at(frame->node);
    return pp_resolve_path(pp_depth());
}

/* The same path with no recursion folded. */
struct pp_node *pp_unfolded_node(void);

#endif
