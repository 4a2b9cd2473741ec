/* The journal is a ring of a thread's latest waits, CPU samples and page faults. `slow` reads it to
   learn what happened inside a call. A waiter reads the journal of the thread that it waited for,
   to learn what that one was doing. */
#ifndef PROFPLUG_RUNTIME_JOURNAL_H
#define PROFPLUG_RUNTIME_JOURNAL_H

#include "base/clock.h"
#include "paths/thread.h"

enum { PP_JOURNAL_LENGTH = 2048 };

/* One entry of a journal: a stretch of time, and what the thread did in it. */
struct pp_stretch {
    pp_ticks from, to; /* equal for a sample, and for page faults */
    pp_ref time;       /* a pp_wall_time; 0 for the page faults since the last such entry */
    union {
        struct {
            pp_ref waker, waker_time; /* as in pp_slow_part */
        };
        struct {
            uint32_t minor_faults, major_faults;
        };
    };
    uint32_t waker_share; /* the microseconds of it that `waker` accounts for */
};

/* Only its thread writes it. Others read it with no lock, and may find an entry half replaced. Each
   reference in that still leads to a record of the right type. */
struct pp_journal {
    uint32_t count;
    struct pp_stretch stretches[PP_JOURNAL_LENGTH];
};

PP_INLINE struct pp_stretch *pp_add_stretch(struct pp_journal *journal, struct pp_stretch stretch) {
    uint32_t index = pp_own_fetch_add(&journal->count, 1) % PP_JOURNAL_LENGTH;
    journal->stretches[index] = stretch;
    return &journal->stretches[index];
}

/* The entry AGE places before the newest. One that was never written is all zeros. */
PP_INLINE struct pp_stretch pp_past_stretch(const struct pp_journal *journal, uint32_t count,
                                            uint32_t age) {
    return journal->stretches[(count - 1 - age) % PP_JOURNAL_LENGTH];
}

/* How much of [FROM, TO) the stretch covers. */
PP_INLINE pp_ticks pp_overlap(const struct pp_stretch *stretch, pp_ticks from, pp_ticks to) {
    from = from > stretch->from ? from : stretch->from;
    to = to < stretch->to ? to : stretch->to;
    return to > from ? to - from : 0;
}

/* Records what the thread in SEAT did during [FROM, TO), while the calling thread waited for it in
   WAIT. NODE is where that thread took the lock or gave the signal. */
void pp_explain_wait(struct pp_stretch *wait, const struct pp_seat *seat, struct pp_node *node,
                     pp_ticks from, pp_ticks to);

#endif
