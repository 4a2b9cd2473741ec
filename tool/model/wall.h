/* Elapsed time by cause, as `wall` records it. */
#ifndef MODEL_WALL_H
#define MODEL_WALL_H

#include "model/process.h"

/* What a thread was doing, and where. */
struct activity_at {
    const struct path *path; /* without the frame of the cause */
    const char *detail;      /* may be empty; equal texts are equal pointers */
    uint64_t cause;          /* enum pp_cause */
};

/* The threads, in all processes, that have the same start routine. */
struct thread_group {
    const struct function *start; /* or NULL */
    const struct frame *origin;   /* the line that made a std::thread; else NULL */
    uint64_t is_idle;             /* they spent nearly all their time waiting for work */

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

/* A part of a wait, and what the thread being waited for was doing during it. That thread is a
   lock's holder, or the one that signals a condition. */
struct time_behind {
    const struct wall_time *wait;
    struct activity_at activity;

    int64_t ns;
};

#endif
