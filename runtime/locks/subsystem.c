/* `lock` and `lock:contended`: locks, conditions and semaphores. */
#include "paths/subsystem.h"

#include "locks/held.h"
#include "locks/inherited.h"
#include "locks/waiting.h"

static void reset_record(void *record, enum pp_type type) {
    if (type == PP_LOCK_CLASS)
        ((struct pp_lock_class *)record)->folded = (struct pp_lock_totals){0};
    else if (type == PP_LOCK)
        ((struct pp_lock *)record)->totals = (struct pp_lock_totals){0};
    else if (type == PP_LOCK_USE)
        PP_ZERO_FROM(struct pp_lock_use, record, locked);
    else if (type == PP_HISTOGRAM)
        PP_ZERO_FROM(struct pp_histogram, record, longest);
}

static void begin_thread(struct pp_seat *seat) {
    seat->held->count = seat->unrecorded_holds.count = 0;
}

static void end_thread(struct pp_seat *seat) {
    (void)seat;
    pp_abandon_lock_wait();
    pp_report_locks_still_held();
}

const struct pp_subsystem pp_locks_subsystem = {
    .reset_record = reset_record,
    .begin_thread = begin_thread,
    .end_thread = end_thread,
    .before_fork = pp_copy_held_locks,
    .after_fork = pp_end_copy_of_held_locks,
};
