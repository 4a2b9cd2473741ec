/* Elapsed time by cause, and the calls that `slow` kept. */
#ifndef MODEL_WALL_H
#define MODEL_WALL_H

#include "model/process.h"

/* What a thread was doing, and where. */
struct activity_at {
    const struct path *path; /* without the frame of the cause */
    const char *detail;      /* may be empty; equal texts are equal pointers */
    uint64_t cause;          /* enum pp_cause */
};

/* Threads that were started alike, in all processes. */
struct thread_group {
    const struct function *start; /* or NULL */
    const struct frame *maker;    /* the line that made a std::thread; else NULL */
    uint64_t is_idle;             /* they did next to nothing but wait for work */

    int64_t thread_count, wall_ns[PP_CAUSES];
    struct list times; /* struct wall_time */
};

struct wall_time {
    const struct thread_group *group;
    struct activity_at activity;

    const struct lock_class *lock_class; /* that was waited for, or NULL */
    int64_t ns, count;
    struct list behind; /* struct time_behind */
};

/* The part of a wait in which the thread that it was for, a holder or a signaller, did this. */
struct time_behind {
    const struct wall_time *wait;
    struct activity_at activity;

    int64_t ns;
};

struct slow_part {
    struct activity_at activity;
    int64_t ns;    /* 0 for CPU samples */
    int64_t count; /* of waits or of samples */
    /* For the longest of the waits. Each path may be NULL. */
    const struct path *waker; /* where another thread had taken the lock, or gave the signal */
    int32_t waker_tid;        /* 0, and no name, where several threads shared a record */
    const char *waker_name;
    struct activity_at waker_activity;
};

struct slow_event {
    int64_t after_ns; /* the start of the call */
    const char *name, *data_text;
};

struct slow_call {
    const struct process *process;
    const char *thread_name;
    int32_t tid;
    int64_t began_ns, ns;
    bool is_unfinished;   /* then only the wait that it is in is known */
    int64_t forgotten_ns; /* at its start, of which nothing is known */
    int64_t unlisted_ns;  /* of waits that are not among the parts */
    int64_t minor_faults, major_faults;
    int64_t event_count;       /* PP_RECENT_EVENTS means at least that */
    struct list parts, events; /* struct slow_part, struct slow_event */
};

/* A function or a region that `slow` measured. */
struct slow_subject {
    const struct function *function; /* or NULL */
    const char *name;

    struct distribution times;
    int64_t total_ns, over_ns, abandoned;
    bool may_be_cut_short;
    struct list calls; /* struct slow_call */
};

#endif
