/* Calls that may block. Each is shown in the thread's record while it lasts, so that a reader sees
   what a hung or killed thread waits for. `wall` charges it when it ends. */
#ifndef PROFPLUG_RUNTIME_WAITS_H
#define PROFPLUG_RUNTIME_WAITS_H

#include "code/wrappers.h"
#include "wall/ledger.h"

/* Whether WAIT is for a declared lock. Any sleep, futex or semaphore within it is only that lock's
   way of waiting, and is neither shown nor charged by itself. */
bool pp_covers_inner_waits(const struct pp_open_wait *wait);

/* The thread must be seated. OUTER gets any wait that this one interrupts, as a signal handler's
   does. */
void pp_open_wait(const struct pp_open_wait *wait, struct pp_open_wait *outer);

/* Ends the open wait at NOW, and shows OUTER again. Returns the same as pp_charge_wait. */
struct pp_stretch *pp_close_wait(const struct pp_open_wait *outer, pp_ticks now);

/* The thread is leaving any open wait by a long jump, or is ending. */
void pp_abandon_wait(void);

/* Opens a wait for CAUSE in the call that CALLER made, unless the thread cannot record. DETAIL is a
   constant, and FD is -1 or the descriptor whose kind should follow it. Only `wall` charges it. */
bool pp_open_call_wait(const struct pp_caller *caller, enum pp_cause cause, const char *detail,
                       int fd, struct pp_open_wait *outer);

/* Makes CALL through HANDLE as such a wait. */
PP_INLINE long pp_wait_in(long (*handle)(const struct pp_call *), const struct pp_call *call,
                          enum pp_cause cause, const char *detail, int fd) {
    struct pp_open_wait outer;
    bool is_open = pp_open_call_wait(call->caller, cause, detail, fd, &outer);
    long result = handle(call);
    if (is_open)
        pp_close_wait(&outer, pp_now());
    return result;
}

/* The same for a call of syscall(2), whose own arguments CALL has. Returns false, having done
   nothing, if that is no wait. */
bool pp_try_waiting_syscall(long number, const struct pp_call *call, long *result);

#endif
