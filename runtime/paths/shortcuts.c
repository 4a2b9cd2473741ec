#include "paths/shortcuts.h"

#include "paths/sites.h"

enum { FIRST_CALL_SHORTCUTS = 128, MOST_CALL_SHORTCUTS = 32 << 10, GROWTH = 4 };

struct pp_shortcuts *pp_make_shortcuts(void) {
    struct pp_shortcuts *shortcuts =
        pp_allocate(sizeof *shortcuts + FIRST_CALL_SHORTCUTS * sizeof *shortcuts->calls);
    if (shortcuts) {
        shortcuts->calls = (struct pp_call_shortcut *)(shortcuts + 1);
        shortcuts->call_count = FIRST_CALL_SHORTCUTS;
    }
    return shortcuts;
}

void pp_use_shortcuts(void) {
    const struct pp_shortcuts *shortcuts = pp_local.seat->shortcuts;
    pp_local.call_shortcuts = shortcuts->calls;
    pp_local.call_shortcut_mask = (shortcuts->call_count - 1) * (uint32_t)sizeof *shortcuts->calls;
}

static void grow(struct pp_shortcuts *shortcuts) {
    pp_enter_critical();
    struct pp_call_shortcut *larger =
        pp_allocate((size_t)GROWTH * shortcuts->call_count * sizeof *larger);
    shortcuts->refills = 0;
    if (larger) {
        shortcuts->calls = larger;
        shortcuts->call_count *= GROWTH;
        pp_use_shortcuts();
    }
    pp_leave_critical();
}

void pp_remember_callee(const struct pp_frame *caller, pp_head callee) {
    if (!caller->node || (caller->function & PP_FRAME_HELD))
        return;
    struct pp_shortcuts *shortcuts = pp_local.seat->shortcuts;
    if (shortcuts->call_count < MOST_CALL_SHORTCUTS &&
        ++shortcuts->refills > 4 * shortcuts->call_count)
        grow(shortcuts);
    struct pp_call_shortcut *shortcut =
        pp_call_shortcut(pp_head_of(caller), callee & PP_FRAME_FUNCTION);
    shortcut->callee = 0;
    pp_in_order();
    shortcut->caller = pp_head_of(caller);
    pp_in_order();
    shortcut->callee = callee;
}

void pp_remember_record(uintptr_t return_address, void *record) {
    const struct pp_call_site *call = pp_map_get(&pp_call_sites, return_address);
    const struct pp_frame *frame = pp_top_frame();
    if (!record || !call || !frame || !frame->node ||
        (frame->function & ~PP_FRAME_UNTIMED) != call->function)
        return;
    struct pp_event_shortcut *shortcut = pp_event_shortcut(pp_head_of(frame), return_address);
    shortcut->return_address = 0;
    pp_in_order();
    shortcut->record = record;
    shortcut->frame = pp_head_of(frame);
    pp_in_order();
    shortcut->return_address = return_address;
}
