#include "paths/shortcuts.h"

enum { FIRST_SHORTCUTS = 128, MOST_SHORTCUTS = 32 << 10, GROWTH = 4 };

static bool give_table(struct pp_seat *seat, uint32_t count) {
    struct pp_shortcut *table = pp_allocate(count * sizeof *table);
    seat->shortcut_refills = 0;
    if (!table)
        return false;
    seat->shortcuts = table;
    seat->shortcut_mask = (count - 1) * (uint32_t)sizeof *table;
    return true;
}

bool pp_make_shortcuts(struct pp_seat *seat) {
    return give_table(seat, FIRST_SHORTCUTS);
}

static void grow_if_crowded(void) {
    struct pp_seat *seat = pp_local.seat;
    uint32_t count = seat->shortcut_mask / sizeof *seat->shortcuts + 1;
    if (count == MOST_SHORTCUTS || ++seat->shortcut_refills <= 4 * count)
        return;
    pp_enter_critical();
    if (seat->shortcut_refills > 4 * count && give_table(seat, GROWTH * count))
        pp_use_seat(seat);
    pp_leave_critical();
}

static void refill(struct pp_shortcut *shortcut, uint64_t from, uint64_t to) {
    shortcut->to = 0;
    pp_in_order();
    shortcut->from = from;
    pp_in_order();
    shortcut->to = to;
}

void pp_remember_callee(const struct pp_frame *caller, pp_head callee) {
    if (!caller->node || (caller->function & PP_FRAME_HELD))
        return;
    grow_if_crowded();
    pp_head head = pp_head_of(caller);
    refill(pp_call_shortcut(head, callee & PP_FRAME_FUNCTION), head, callee);
}

void pp_remember_record(uint64_t key, void *record) {
    if (!key || !record)
        return;
    grow_if_crowded();
    refill(pp_event_shortcut(key), key ^ (uintptr_t)record, (uintptr_t)record);
}
