/* The calling thread's shadow stack: all that can happen to it, in the general form. hooks.c and
   the inline probes have faster forms of the common cases. All here need the thread seated. */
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

/* Gives NODE the time since the thread's last probe. */
PP_INLINE void pp_charge_time(struct pp_node *node, pp_ticks now) {
    struct pp_thread *thread = pp_local.thread;
    pp_ticks since = thread->timed_until;
    /* A signal handler's probes may have run since NOW was read. */
    if (pp_unlikely(now < since))
        return;
    thread->timed_until = now;
    pp_own_add((uint64_t *)&node->own_ticks, now - since - pp.probe_ticks);
}

/* Moves SEAT to a stack twice the size, or gives it its first. Within the critical section. */
bool pp_grow_stack(struct pp_seat *seat);

struct pp_node *pp_resolve_path(void);

/* The node of the innermost frame, or the root. */
PP_INLINE struct pp_node *pp_current_node(void) {
    const struct pp_frame *frame = pp_top_frame();
    if (pp_likely(frame && frame->node && !(frame->function & PP_FRAME_GONE)))
        return pp_at(frame->node);
    return pp_resolve_path();
}

/* The same path with no recursion folded. */
struct pp_node *pp_unfolded_node(void);

void pp_enter_frame(uint32_t function, uintptr_t sp);
void pp_leave_frame(void);

/* Leaves frames until only DEPTH remain. */
void pp_leave_frames(uint32_t depth);

/* Leaves the frames that a jump to real stack position SP passes over. */
void pp_leave_frames_below(uintptr_t sp);

/* Control has arrived in FUNCTION, at SP, without the frames above it returning. */
void pp_resync(uint32_t function, uintptr_t sp);

/* The innermost function, at SP, is about to jump to another. Returns whether it must be held. */
bool pp_prepare_tail_call(uintptr_t sp, uintptr_t jump, bool callee_is_probed);

/* Puts DEPTH saved frames in place of the present ones, with no call counted. KEEP_NODES says that
   they were saved from this seat. */
void pp_replace_frames(const struct pp_frame *frames, uint32_t depth, bool keep_nodes);

#endif
