/* The calls that `slow` measured, and the slowest of them, which it kept. */
#ifndef MODEL_SLOW_CALLS_H
#define MODEL_SLOW_CALLS_H

#include "model/wall.h"

struct slow_part {
    struct activity_at activity;
    int64_t ns;    /* 0 for CPU samples */
    int64_t count; /* of waits or of samples */
    /* These describe the longest of the waits. Either path may be NULL. */
    const struct path *waker; /* where another thread had taken the lock, or gave the signal */
    int32_t waker_tid;        /* 0, and no name, where several threads shared a record */
    const char *waker_name;
    struct activity_at waker_activity;
};

struct slow_event {
    int64_t after_ns; /* since the start of the call */
    const char *name, *data_text;
};

struct slow_call {
    const struct process *process;
    const char *thread_name;
    int32_t tid;
    int64_t began_ns, ns;
    bool is_unfinished;   /* then only the wait that it is in is known */
    int64_t forgotten_ns; /* how much of its start is no longer in the journal */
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
