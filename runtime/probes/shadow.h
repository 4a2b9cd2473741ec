/* The calling thread's shadow stack: the calls of probed functions that are under way, and with
   them the counts, the times and the trace. The thread must have one. */
#ifndef PROFPLUG_RUNTIME_SHADOW_H
#define PROFPLUG_RUNTIME_SHADOW_H

#include "slow/slow.h"
#include "trace/trace.h"

enum { PP_FRAME_CLOCKED = PP_FRAME_TIMED | PP_FRAME_TRACED | PP_FRAME_MEASURED };

/* A flag of the runtime's own: the call's path found no room. */
#define PP_FRAME_PATHLESS (1U << 31)

/* A frame's function, flags and node, as one word. */
typedef uint64_t pp_head __attribute__((may_alias));

PP_INLINE pp_head pp_make_head(uint32_t function_and_flags, pp_ref node) {
    return (pp_head)node << 32 | function_and_flags;
}

/* False until the thread's first probe, and again once the code or the words have changed. */
PP_INLINE bool pp_stack_is_current(void) {
    return pp_likely(pp_local.generations.both == pp_load(&pp.generations.both));
}

/* Returns VALUE, but makes GCC work it out here and keep it in one register. A hook has to save
   each register that it uses, and GCC does not count that as a cost. */
PP_INLINE uint64_t pp_settled(uint64_t value) {
    __asm__ volatile("" : "+r"(value) : : "memory");
    return value;
}

PP_INLINE struct pp_frame *pp_top_frame(struct pp_stack *stack) {
    return (struct pp_frame *)pp_settled((uintptr_t)&stack->frames[stack->depth]);
}

PP_INLINE bool pp_has_room_for_frame(const struct pp_stack *stack) {
    return stack->depth + 1 < stack->capacity;
}

/* Gives the thread its first stack, or moves it to one twice the size. While signals are held. */
bool pp_grow_stack(void);

/* Gives the time since the last timed probe to NODE, which may be 0. */
PP_INLINE void pp_charge_time(pp_ref node, pp_ticks now) {
    struct pp_thread *thread = pp_local.thread;
    pp_ticks since = thread->timed_until;
    /* A signal handler's probes may have run since NOW was read. */
    if (pp_unlikely(now < since))
        return;
    thread->timed_until = now;
    if (pp_likely(node))
        pp_own_add((uint64_t *)&((struct pp_node *)pp_at(node))->own_ticks,
                   now - since - pp.probe_ticks);
}

/* TOP is the top frame, and there must be room above it. The head is written twice. A signal
   handler's probes may overwrite it before `depth` goes up, and must find it there afterwards. */
PP_INLINE void pp_push_frame(struct pp_stack *stack, struct pp_frame *top, pp_head head,
                             uint32_t flags, uintptr_t sp) {
    pp_assert(top >= stack->frames && top + 1 < stack->frames + stack->capacity);
    *(pp_head *)&top[1] = head;
    pp_in_order();
    stack->depth++;
    pp_in_order();
    *(pp_head *)&top[1] = head;
    top[1].sp = sp;
    top[1].timed_node = flags & PP_FRAME_TIMED ? (pp_ref)(head >> 32) : top->timed_node;
}

/* Records a call. There must be room. FLAGS repeats the head's flags, so that the compiler can drop
   the code for those that a hook never has. */
PP_INLINE void pp_enter_frame(struct pp_stack *stack, struct pp_frame *top, pp_head head,
                              uint32_t flags, uintptr_t sp) {
    if (pp_likely(flags & PP_FRAME_COUNTED))
        pp_own_add(&((struct pp_node *)pp_at(head >> 32))->calls, 1);
    if (!(flags & PP_FRAME_CLOCKED)) {
        pp_push_frame(stack, top, head, flags, sp);
        return;
    }
    pp_ticks now = pp_now();
    pp_settle_wall_if_due(now);
    if (flags & PP_FRAME_TIMED)
        pp_charge_time(top->timed_node, now);
    /* The event comes before the frame, since a new block of the trace starts with the stack. */
    if (flags & PP_FRAME_TRACED) {
        pp_trace_function(PP_TAG_ENTER, head & PP_FRAME_FUNCTION, now);
        /* Starting a block holds signals back, and their handlers' probes may then move the
           stack. */
        stack = pp_local.stack;
        top = pp_top_frame(stack);
        if (pp_unlikely(!pp_has_room_for_frame(stack)))
            return;
    }
    pp_push_frame(stack, top, head, flags, sp);
    top[1].entered = now;
}

/* The call of FRAME has ended at NOW, and `slow` or `throttle` wants its length. */
PP_KEEPS_REGISTERS void pp_measure_frame(pp_ticks now, const struct pp_frame *frame);

/* TOP is the top frame, and FLAGS are its own. */
PP_INLINE void pp_leave_frame(struct pp_stack *stack, const struct pp_frame *top, uint32_t flags) {
    if (flags & PP_FRAME_CLOCKED) {
        pp_ticks now = pp_now();
        pp_settle_wall_if_due(now);
        if (flags & PP_FRAME_TIMED)
            pp_charge_time(top->node, now);
        if (flags & PP_FRAME_TRACED)
            pp_trace_function(PP_TAG_EXIT, top->function & PP_FRAME_FUNCTION, now);
        if (flags & PP_FRAME_MEASURED)
            pp_measure_frame(now, top);
        stack = pp_local.stack; /* a signal handler may have moved it meanwhile */
    }
    /* A handler may also have emptied it, by a switch of stacks or under new words. */
    uint32_t depth = __atomic_load_n(&stack->depth, __ATOMIC_RELAXED);
    if (pp_likely(depth))
        stack->depth = depth - 1;
}

/* Pops frames whose end no probe saw, until DEPTH remain. The thread need not have a shadow
   stack. */
void pp_leave_frames(uint32_t depth);

/* `time` is starting or has just stopped. Both are for all threads. */
void pp_start_timing(void);
void pp_stop_timing(void);

#endif
