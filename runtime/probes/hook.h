/* What a probe does.

   Long jumps, exceptions, switches of stack and a late start all leave the shadow stack out of step
   with the real one, and nothing announces them. So the first time that a function is called from
   some place, at some distance from the top frame, unwinding checks that this frame really is its
   nearest probed caller, and mends the shadow stack if not. From then on the call is known. */
#ifndef PROFPLUG_RUNTIME_HOOK_H
#define PROFPLUG_RUNTIME_HOOK_H

#include "probes/shadow.h"

/* Where a probe is met. PROBE is the address after it. The factors here are odd, and small enough
   to be part of an instruction. Each address has its own, since two lines of code often lie just as
   far apart as two stack pointers do. */
PP_INLINE uint64_t pp_hash_of_place(uintptr_t probe, const struct pp_caller *caller) {
    return pp_settled(probe * 0x5bd1e995 + caller->pc * 0x27d4eb2f) - caller->sp;
}

/* The key under which a call is known. It has the distance to the top frame and neither stack
   pointer itself, so that one key serves every depth of a recursion. */
PP_INLINE uint64_t pp_key_of_call(uint64_t place, const struct pp_frame *top) {
    return pp_settled((place + top->sp) * 0x61c88647 + *(const pp_head *)top);
}

/* A recent call is a copy of a known one: a check, and the new frame's head. A search of the known
   calls has to wait for the top frame, which the last probe may only just have written. So a copy
   has one slot, chosen by its place alone, and replaces whatever was there. */
PP_INLINE struct pp_map_entry *pp_recent_call_at(uint64_t place) {
    return pp_entry_at(pp_local.recent_calls, ((uint32_t)place * 0x61c88647) >> 16);
}

/* The check covers the head, so a copy that a signal handler has half replaced matches no call. It
   covers the top frame's address, since a copy is made only if there is room above that frame. */
PP_INLINE uint64_t pp_check_of_call(uint64_t place, const struct pp_frame *top, pp_head head) {
    return (pp_key_of_call(place, top) ^ (uintptr_t)top) + head;
}

/* The fast way: handles a recent call, and returns false for any other. It also returns false for a
   frame with any of the flags in DECLINED. A hook for fewer words can so leave out their code, and
   saves fewer registers. CALLER is the call of the probed function; for PP_ITEM_RESYNC, that of the
   probe itself. The shadow stack must be current. */
PP_INLINE bool pp_try_recent_probe(enum pp_item kind, uintptr_t probe, struct pp_caller caller,
                                   uint32_t declined) {
    if (kind == PP_ITEM_EXIT || kind == PP_ITEM_TAIL) {
        struct pp_stack *stack = pp_local.stack;
        struct pp_frame *top = pp_top_frame(stack);
        if (pp_unlikely(top->sp != caller.sp || top[-1].sp == caller.sp ||
                        (top->function & (PP_FRAME_ROOT | declined))))
            return false;
        pp_leave_frame(stack, top, top->function & ~declined);
        return true;
    }
    uint64_t place = pp_hash_of_place(probe, &caller);
    const struct pp_map_entry *recent = pp_recent_call_at(place);
    pp_in_order();
    struct pp_stack *stack = pp_local.stack;
    struct pp_frame *top = pp_top_frame(stack);
    pp_head head = (pp_head)pp_load(&recent->value);
    if (pp_unlikely(pp_check_of_call(place, top, head) != recent->key || (head & declined)))
        return false;
    if (kind == PP_ITEM_RESYNC)
        return true;
    if (pp_unlikely(head & (PP_FRAME_MEASURED | PP_FRAME_PATHLESS) & ~declined)) {
        if (((const struct pp_node *)pp_at(head >> 32))->flags & PP_NODE_THROTTLED)
            return false;
        if (head & PP_FRAME_PATHLESS)
            pp_lose(PP_LOSS_PATHS, 1);
    }
    pp_enter_frame(stack, top, head, (uint32_t)head & ~declined, caller.sp);
    return true;
}

/* The general way, which unwinds if the call is not a known one. */
void pp_handle_probe(enum pp_item kind, uintptr_t probe, const struct pp_caller *caller);

/* Brings the calling thread's shadow stack up to date now, and not only at its next probe. */
void pp_follow_real_stack(void);

#endif
