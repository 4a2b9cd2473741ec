/* The time that the calling thread spends waiting for a lock, a condition or a semaphore. */
#ifndef PROFPLUG_RUNTIME_WAITING_H
#define PROFPLUG_RUNTIME_WAITING_H

#include "locks/table.h"
#include "wall/waits.h"

enum pp_wait_result { PP_WAIT_SUCCEEDED, PP_WAIT_TIMED_OUT, PP_WAIT_FAILED };

struct pp_wait {
    struct pp_lock *lock;
    struct pp_lock_use *use;
    pp_ticks since;
    bool is_counted, is_queued; /* the second: it is among the lock's waiters */
    struct pp_open_wait outer;

    /* Once it has ended. */
    enum pp_wait_result result;
    struct pp_stretch *stretch; /* its place in the thread's journal, or null */
};

/* MUTEX is a condition's, and otherwise null. */
struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed,
                             const void *mutex);

/* Returns the time at which it ended. */
pp_ticks pp_end_wait(struct pp_wait *wait, enum pp_wait_result result);

/* Makes CALL, which is WAIT's real call and which a signal handler may jump out of. */
long pp_pass_on_wait(struct pp_wait *wait, const struct pp_call *call);

/* The thread is making a long jump, or is ending, and so waits in no such call any more. */
void pp_abandon_lock_wait(void);

/* Adds a wait that has ended to the figures of its lock and its path. */
void pp_count_wait(const struct pp_wait *wait, pp_ticks lasted);

#endif
