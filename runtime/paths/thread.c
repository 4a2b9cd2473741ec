#include "paths/thread.h"

__thread struct pp_local pp_local;

static __thread struct pp_seat *suspended_seat;
static __thread union pp_generations suspended_generations;

PP_PER_RECORDING struct pp_seat *pp_seats;

void pp_use_seat(struct pp_seat *seat) {
    pp_hold_signals();
    pp_local.seat = seat;
    pp_local.thread = seat ? seat->thread : NULL;
    pp_local.held = seat ? seat->held : NULL;
    pp_release_signals();
}

void pp_suspend_thread(void) {
    pp_hold_signals();
    if (!pp_local.suspensions++) {
        suspended_seat = pp_local.seat;
        suspended_generations = pp_local.generations;
        pp_local.generations.both = 0;
        pp_use_seat(NULL);
    }
    pp_release_signals();
}

void pp_resume_thread(void) {
    pp_hold_signals();
    if (!--pp_local.suspensions) {
        pp_use_seat(suspended_seat);
        pp_local.generations = suspended_generations;
    }
    pp_release_signals();
}

void pp_unseat_thread(void) {
    pp_local = (struct pp_local){.tid_before_fork = pp_local.tid, .start = pp_local.start};
    pp_local.start.creator = NULL; /* it lies in the parent's recording */
}
