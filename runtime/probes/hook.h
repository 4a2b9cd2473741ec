/* What a probe does.

   Long jumps, exceptions, switches of stack and a late start all leave the shadow stack out of step
   with the real one, and nothing announces them. So the first time that a function is called from
   some place, at some distance from the top frame, unwinding checks that this frame really is its
   nearest probed caller, and mends the shadow stack if not. From then on the call is known. */
#ifndef PROFPLUG_RUNTIME_HOOK_H
#define PROFPLUG_RUNTIME_HOOK_H

#include "probes/shadow.h"

/* The key under which a call is known. PROBE is the address after the probe. */
PP_INLINE uint64_t pp_key_of_call(uintptr_t probe, const struct pp_caller *caller,
                                  const struct pp_frame *top) {
    uint64_t distance = top->sp - caller->sp;
    return (probe + ((uint64_t)top->node << 32)) * 0xbf58476d1ce4e5b9 +
           (caller->pc ^ (distance << 32 | distance >> 32));
}

/* The general form, which unwinds. CALLER is the call of the probed function; for PP_ITEM_RESYNC,
   that of the probe itself. */
void pp_handle_probe(enum pp_item kind, uintptr_t probe, const struct pp_caller *caller);

/* The fast way: handles a known call, and returns false for any other. It also returns false for a
   frame with any of the flags in DECLINED. A hook for fewer words can so leave out their code, and
   saves fewer registers. */
PP_INLINE bool pp_try_known_probe(enum pp_item kind, uintptr_t probe,
                                  const struct pp_caller *caller, uint32_t declined) {
    if (pp_unlikely(pp_local.generations.both != pp_load(&pp.generations.both)))
        return false;
    struct pp_stack *stack = pp_local.stack;
    struct pp_frame *top = pp_top_frame(stack);
    if (kind == PP_ITEM_EXIT || kind == PP_ITEM_TAIL) {
        if (pp_unlikely(top->sp != caller->sp || top[-1].sp == caller->sp ||
                        (top->function & (PP_FRAME_ROOT | declined))))
            return false;
        pp_leave_frame(stack, top, top->function & ~declined);
        return true;
    }
    if (pp_unlikely(kind == PP_ITEM_ENTER && !pp_has_room_for_frame(stack)))
        return false;
    pp_head head = (pp_head)pp_table_get(pp_local.known_calls, pp_key_of_call(probe, caller, top));
    if (kind == PP_ITEM_RESYNC)
        return head;
    if (pp_unlikely(!head || (head & declined)))
        return false;
    if (pp_unlikely(head & (PP_FRAME_MEASURED | PP_FRAME_PATHLESS) & ~declined)) {
        if (((const struct pp_node *)pp_at(head >> 32))->flags & PP_NODE_THROTTLED)
            return false;
        if (head & PP_FRAME_PATHLESS)
            pp_lose(PP_LOSS_PATHS, 1);
    }
    pp_enter_frame(stack, top, head, (uint32_t)head & ~declined, caller->sp);
    return true;
}

/* All that any probe does. */
PP_INLINE void pp_hook(enum pp_item kind, uintptr_t probe, struct pp_caller caller) {
    if (!pp_try_known_probe(kind, probe, &caller, 0))
        pp_handle_probe(kind, probe, &caller);
}

/* Brings the calling thread's shadow stack up to date now, and not only at its next probe. */
void pp_follow_real_stack(void);

#endif
