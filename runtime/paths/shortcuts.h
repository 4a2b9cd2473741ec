/* Two small caches in front of a thread's tree, for the hottest paths. A miss is never an error.
   A signal handler may refill an entry while it is being read; at the very worst one event then
   goes to another path of the same function. */
#ifndef PROFPLUG_RUNTIME_SHORTCUTS_H
#define PROFPLUG_RUNTIME_SHORTCUTS_H

#include "paths/layout.h"
#include "paths/shadow.h"

/* A frame's function, flags and node, as one word. */
typedef uint64_t pp_head __attribute__((may_alias));

PP_INLINE pp_head pp_head_of(const struct pp_frame *frame) {
    return *(const pp_head *)frame;
}

/* The frame that a call gets when it is made from another. */
struct pp_call_shortcut {
    pp_head caller, callee;
};

/* The record that a wrapped call updates when it is made from a frame. */
struct pp_event_shortcut {
    pp_head frame;
    uintptr_t return_address;
    struct pp_record *record;
};

enum { PP_EVENT_SHORTCUTS = 64 };

struct pp_shortcuts {
    struct pp_call_shortcut *calls;
    uint32_t call_count, refills;
    struct pp_event_shortcut events[PP_EVENT_SHORTCUTS];
};

/* Within the critical section. */
struct pp_shortcuts *pp_make_shortcuts(void);

/* Makes the calling thread's seat's the ones that it reads. */
void pp_use_shortcuts(void);

PP_INLINE struct pp_call_shortcut *pp_call_shortcut(pp_head caller, uint32_t function) {
    uint32_t mask = pp_local.call_shortcut_mask; /* before the table, which only grows */
    pp_in_order();
    uint32_t offset = (uint32_t)(caller >> 32) * PP_SHORTCUT_STRIDE +
                      function * (uint32_t)sizeof(struct pp_call_shortcut);
    return (struct pp_call_shortcut *)((char *)pp_local.call_shortcuts + (offset & mask));
}

/* The head for a call of FUNCTION from CALLER, if it is known and has just FLAGS; else 0. */
PP_INLINE pp_head pp_known_callee(const struct pp_frame *caller, uint32_t function,
                                  uint32_t flags) {
    const struct pp_call_shortcut *shortcut = pp_call_shortcut(pp_head_of(caller), function);
    pp_head callee = shortcut->callee;
    return (uint32_t)callee == (function | flags) && shortcut->caller == pp_head_of(caller) ? callee
                                                                                            : 0;
}

void pp_remember_callee(const struct pp_frame *caller, pp_head callee);

PP_INLINE struct pp_event_shortcut *pp_event_shortcut(pp_head frame, uintptr_t return_address) {
    return &pp_local.seat->shortcuts->events[((frame >> 32) + return_address) % PP_EVENT_SHORTCUTS];
}

/* The record of TYPE last remembered for this call on the current path, or null. */
PP_INLINE void *pp_known_record(uintptr_t return_address, enum pp_type type) {
    struct pp_frame *frame = pp_top_frame();
    if (pp_unlikely(!frame))
        return NULL;
    pp_head head = pp_head_of(frame);
    if (!frame->node && (head = pp_known_callee(frame - 1, frame->function, 0)))
        *(pp_head *)frame = head;
    const struct pp_event_shortcut *shortcut = pp_event_shortcut(head, return_address);
    struct pp_record *record = shortcut->record;
    return shortcut->frame == head && shortcut->return_address == return_address &&
                   record->type == type
               ? record
               : NULL;
}

/* Does nothing unless the innermost function made the call itself, since only then is it sure to
   be on the same path next time. */
void pp_remember_record(uintptr_t return_address, void *record);

#endif
