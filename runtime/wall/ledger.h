/* Each thread's elapsed time, by path and cause.

   The kernel knows exactly how long a thread has run, and CPU samples divide that among paths. The
   rest of the elapsed time is its time off the processor. The ledger keeps track of how much of
   that has been charged, so nothing is charged twice or left out. Three parties take from it:

     a wrapped call that blocked   takes up to its own length
     the thread, now and then      takes what is new as `runnable`, if it has not slept meanwhile
     the observer                  takes the rest, when it finds the thread blocked elsewhere */
#ifndef PROFPLUG_RUNTIME_LEDGER_H
#define PROFPLUG_RUNTIME_LEDGER_H

#include "wall/journal.h"

struct pp_usage {
    uint64_t sleeps, minor_faults, major_faults;
};

enum { PP_WAKEFUL_PLACES = 64 };

struct pp_ledger {
    int32_t tid;         /* 0 while it is closed */
    struct pp_map times; /* its pp_wall_times */

    /* These are readings of elapsed time less the thread's CPU time. That difference grows only
       while the thread is off the processor. */
    int64_t off_seen_ns;    /* the thread's own last reading */
    int64_t off_charged_ns; /* the reading up to which time has been charged */

    bool is_busy; /* a signal handler must leave it alone */
    bool knows_usage;
    struct pp_usage usage;
    pp_ticks settled;
    /* How many calls in a row did not sleep, by a hash of their path. */
    uint8_t wakeful_calls[PP_WAKEFUL_PLACES];

    /* The observer writes these. */
    struct pp_wall_time *observed; /* where it last found the thread blocked */
    pp_ticks observed_at;
    bool is_still_there;
    pp_ticks wait_seen;
    uint64_t cpu_seen_ns;
    int64_t run_queue_seen_ns; /* -1 before the first reading */

    struct pp_journal journal;
};

/* How often the observer looks. Time that it has not taken after several periods is charged by the
   thread itself. */
extern uint64_t pp_observer_period_ns __attribute__((visibility("hidden")));

/* When there was last a sign of a wait that no wrapper saw. */
extern pp_ticks pp_last_unwrapped_wait __attribute__((visibility("hidden")));

PP_INLINE bool pp_counts_wall(void) {
    return pp.counting & PP_WORD_WALL;
}

/* The seat's ledger if that is open, else null. */
PP_INLINE struct pp_ledger *pp_ledger_of(const struct pp_seat *seat) {
    struct pp_ledger *ledger = pp_load(&seat->ledger);
    return ledger && pp_load(&ledger->tid) ? ledger : NULL;
}

/* The calling thread has just been seated, or is ending. */
void pp_begin_wall_thread(struct pp_seat *seat);
void pp_end_wall_thread(struct pp_seat *seat);

/* `wall` is starting or stopping, for all threads. */
void pp_start_wall(void);
void pp_stop_wall(void);

/* The ledger's record for LIKE's node, cause, detail and waiter. Null if there is no room. */
struct pp_wall_time *pp_wall_time_like(struct pp_ledger *ledger, struct pp_wall_time like);

PP_INLINE void pp_add_wall_time(struct pp_wall_time *time, uint64_t count, uint64_t ns) {
    if (time) {
        pp_shared_add(&time->count, count);
        pp_shared_add(&time->ns, ns);
    }
}

/* Returns the time off the processor, up to NOW, that has not been charged, and marks it as
   charged. CPU_NS is the thread's CPU time at NOW. */
uint64_t pp_take_untaken_time(struct pp_ledger *ledger, pp_ticks now, uint64_t cpu_ns);

/* The seat's thread has run for NS more at NODE. */
void pp_charge_running(struct pp_seat *seat, struct pp_node *node, uint64_t ns);

/* A CPU sample has found the calling thread at NODE. At NOW it had run for CPU_NS. */
void pp_note_sample(struct pp_node *node, pp_ticks now, uint64_t cpu_ns);

/* Brings the calling thread's ledger and journal up to NOW. */
PP_KEEPS_REGISTERS void pp_settle_wall(pp_ticks now);

/* The same, but only if that has not been done lately. The first call after a long time off the
   processor therefore settles it, and the journal can place that time just before the call. */
PP_INLINE void pp_settle_wall_if_due(pp_ticks now) {
    if (pp_unlikely(now > pp_local.settle_after))
        pp_settle_wall(now);
}

/* The calling thread's WAIT ended at NOW. Returns its place in the journal, or null if the thread
   is not known to have slept in it. */
struct pp_stretch *pp_charge_wait(const struct pp_open_wait *wait, pp_ticks now);

/* The last TICKS of STRETCH were spent on another cause. Returns their own stretch, or null. */
struct pp_stretch *pp_split_stretch(struct pp_stretch *stretch, pp_ticks ticks, enum pp_cause cause,
                                    pp_ref detail);

#endif
