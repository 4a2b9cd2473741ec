/* A cache in front of a thread's tree, for calls and for events. A miss is never an error. */
#ifndef PROFPLUG_RUNTIME_SHORTCUTS_H
#define PROFPLUG_RUNTIME_SHORTCUTS_H

#include "paths/layout.h"
#include "paths/shadow.h"

/* A frame's function, flags and node, as one word. */
typedef uint64_t pp_head __attribute__((may_alias));

PP_INLINE pp_head pp_head_of(const struct pp_frame *frame) {
    return *(const pp_head *)frame;
}

/* For a call, the heads of the caller and of the callee. For an event, its key mixed with the
   address of its record, and that address. */
struct pp_shortcut {
    uint64_t from, to;
};

/* Gives SEAT its first. Within the critical section. */
bool pp_make_shortcuts(struct pp_seat *seat);

PP_INLINE struct pp_shortcut *pp_shortcut_at(uint32_t offset) {
    offset &= pp_local.shortcut_mask; /* before the table, which only grows */
    pp_in_order();
    return (struct pp_shortcut *)((char *)pp_local.shortcuts + offset);
}

/* ---- Calls ---- */

PP_INLINE struct pp_shortcut *pp_call_shortcut(pp_head caller, uint32_t function) {
    return pp_shortcut_at((uint32_t)(caller >> 32) * PP_SHORTCUT_STRIDE +
                          function * (uint32_t)sizeof(struct pp_shortcut));
}

/* The head for a call of FUNCTION from CALLER, if it is known and has just FLAGS; else 0. Should a
   signal handler refill the entry between the two reads, for the same function, one call goes to
   another of its paths. */
PP_INLINE pp_head pp_known_callee(const struct pp_frame *caller, uint32_t function,
                                  uint32_t flags) {
    const struct pp_shortcut *shortcut = pp_call_shortcut(pp_head_of(caller), function);
    pp_head callee = shortcut->to;
    return (uint32_t)callee == (function | flags) && shortcut->from == pp_head_of(caller) ? callee
                                                                                          : 0;
}

void pp_remember_callee(const struct pp_frame *caller, pp_head callee);

/* ---- Events ---- */

/* The record that an event wants. A lock's use is PP_FOR_LOCK_USE + enum pp_lock_mode. */
enum pp_purpose { PP_FOR_NODE, PP_FOR_HEAP_TALLY, PP_FOR_LOCK_USE };

enum { PP_MOST_FRAMES_IN_KEY = 16 };

/* Stands for a wrapped call at CALLER on the current path; 0 if the path has to be resolved first.
   It hashes the frames back to one that knows its node. That reads only the top of the shadow
   stack, where finding each frame's node would miss the processor's cache once a frame. */
PP_INLINE uint64_t pp_event_key(uintptr_t caller, unsigned purpose) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    const struct pp_frame *frame = pp_top_frame();
    if (pp_unlikely(!frame))
        return 0;
    uint64_t key = (8 * caller + purpose) * multiplier + pp_head_of(frame);
    if (frame->node && !(frame->function & PP_FRAME_GONE))
        return key;
    const struct pp_frame *root = pp_frames();
    for (int left = PP_MOST_FRAMES_IN_KEY; left && frame-- > root; left--) {
        key = key * multiplier + pp_head_of(frame);
        if (pp_unlikely(frame->function & PP_FRAME_HELD))
            key = key * multiplier + (frame[0].sp - frame[1].sp == PP_HOLD_GAP);
        else if (frame->node)
            return key;
    }
    return 0;
}

PP_INLINE struct pp_shortcut *pp_event_shortcut(uint64_t key) {
    return pp_shortcut_at((uint32_t)(key >> 28));
}

/* The record last remembered for KEY, or null. */
PP_INLINE void *pp_known_record(uint64_t key) {
    if (pp_unlikely(!key))
        return NULL;
    const struct pp_shortcut *shortcut = pp_event_shortcut(key);
    uint64_t record = pp_load(&shortcut->to);
    return pp_likely((shortcut->from ^ record) == key) ? (void *)record : NULL;
}

/* KEY must be taken before the path is resolved, since that is how the next event will find it. */
void pp_remember_record(uint64_t key, void *record);

#endif
