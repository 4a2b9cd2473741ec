/* The time that the calling thread spends waiting for a lock or on a condition. */
#ifndef PROFPLUG_RUNTIME_WAITING_H
#define PROFPLUG_RUNTIME_WAITING_H

#include "profplug/format.h"

struct pp_wait {
    struct pp_lock *lock;
    struct pp_lock_use *use;
    pp_ticks since;
    bool is_counted;
};

enum pp_wait_result { PP_WAIT_SUCCEEDED, PP_WAIT_TIMED_OUT, PP_WAIT_FAILED };

struct pp_wait pp_begin_wait(struct pp_lock *lock, struct pp_lock_use *use, bool is_timed);

/* Returns the time at which it ended. */
pp_ticks pp_end_wait(const struct pp_wait *wait, enum pp_wait_result result);

#endif
