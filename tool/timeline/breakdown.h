/* Where one thread's time went during an interval of a timeline, and who kept it waiting. */
#ifndef TIMELINE_BREAKDOWN_H
#define TIMELINE_BREAKDOWN_H

#include "timeline/play.h"

struct interval {
    const struct traced_thread *thread;
    int64_t from_ns, to_ns;
};

/* The calls of one function, or the waits at one line, under one path. */
struct part {
    const struct part *parent;
    const struct traced_function *function;
    const struct traced_use *awaited;

    int64_t ns, own_ns, count;
    struct list children; /* struct part, longest first */
    struct interval longest;
    bool longest_failed, longest_is_cut;
    const struct traced_use *lock; /* the lock of a wait; for a condition, its mutex or NULL */
};

struct breakdown {
    struct interval interval;
    size_t outer_frames; /* the callers around the whole interval, which are left out */
    struct part root;
    const char *region; /* the thread's region that covers most of it, or NULL */
    int64_t region_ns;
    struct list stalls; /* struct stall, longest first */

    struct map parts;
};

/* One thread's holds from one line, as far as they fell within a wait. */
struct holder {
    const struct traced_thread *thread;
    const struct traced_use *use;
    int64_t ns, count;
    struct interval longest;
};

/* A stall is the longest of a part's waits, with the thread that caused it. */
struct stall {
    const struct part *part;
    /* For a condition: the last thread to signal it, or NULL. */
    const struct traced_thread *signaller;
    const struct traced_use *signal;
    int64_t signalled_ns; /* or else the start of the wait */
    /* Who held the lock for most of the time after that, or NULL. */
    const struct holder *holder;
    int64_t others_held_ns;
    /* What the signaller or the holder was doing, whichever accounts for more of the wait. It is
       NULL if neither accounts for much. */
    struct breakdown *meanwhile;
    const struct traced_use *blamed;
    bool blames_holder;

    struct map holders;
};

struct breakdown *breakdown_of(struct interval interval, size_t outer_frames);
/* Fills in a list of struct breakdown, in one pass over the timeline. */
void breakdowns_measure(struct timeline *timeline, const struct list *breakdowns);
/* Finds each breakdown's stalls, then the stalls of the threads that caused them, and so on for a
   few steps. */
void breakdowns_explain(struct timeline *timeline, struct list breakdowns);

/* The part of another breakdown that has the same path, or NULL. */
const struct part *matching_part(const struct breakdown *other, const struct part *part);

static inline int64_t interval_ns(struct interval interval) {
    return interval.to_ns - interval.from_ns;
}

/* The overlap between an interval and the span that `event` ends. Its length is negative if they do
   not meet. */
struct interval overlap_of(struct interval interval, const struct event *event);

#endif
