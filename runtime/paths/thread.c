#include "paths/thread.h"

static struct pp_shadow no_shadow;
__thread struct pp_local pp_local = {.shadow = &no_shadow, .leaf = &no_shadow.leaf};
static __thread struct pp_seat *suspended_seat;

PP_PER_RECORDING struct pp_seat *pp_seats;

void pp_use_seat(struct pp_seat *seat) {
    uint64_t mask = pp_block_signals();
    pp_local.seat = seat;
    pp_local.thread = seat ? seat->thread : NULL;
    pp_local.shadow = seat ? &seat->stack->shadow : &no_shadow;
    pp_local.leaf = &pp_local.shadow->leaf;
    if (seat) {
        pp_local.held = seat->held;
        pp_local.shortcuts = seat->shortcuts;
        pp_local.shortcut_mask = seat->shortcut_mask;
    }
    pp_restore_signals(mask);
}

void pp_suspend_thread(void) {
    if (pp_local.suspensions++)
        return;
    suspended_seat = pp_local.seat;
    pp_use_seat(NULL);
}

void pp_resume_thread(void) {
    if (pp_local.suspensions == 1)
        pp_use_seat(suspended_seat);
    pp_local.suspensions--;
}

void pp_unseat_thread(void) {
    pp_local = (struct pp_local){
        .tid_before_fork = pp_local.tid, .shadow = &no_shadow, .leaf = &no_shadow.leaf};
}
