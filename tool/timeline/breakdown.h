/* Where one thread's time went in one stretch of a timeline, and who kept it waiting. */
#ifndef TIMELINE_BREAKDOWN_H
#define TIMELINE_BREAKDOWN_H

#include "timeline/play.h"

struct stretch {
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
    struct stretch longest;
    bool longest_failed;
    unsigned longest_unseen;
};

struct breakdown {
    struct stretch stretch;
    size_t outer_frames; /* that the whole stretch lay in, and that are left out */
    struct part root;
    const char *region; /* the thread's region that covers most of it, or NULL */
    int64_t region_ns;
    struct list stalls; /* struct stall, longest first */

    struct map parts;
};

/* The longest of a part's waits. */
struct stall {
    const struct part *part;
    /* The thread that held the lock for most of the wait, or that last signalled; or NULL. */
    const struct traced_thread *culprit;
    const struct traced_use *use;
    int64_t held_ns, hold_count; /* by that thread at that line */
    int64_t others_held_ns;
    int64_t signalled_ns;
    struct breakdown *meanwhile; /* of the culprit, in its longest hold or the whole wait */

    struct map holders;
};

struct breakdown *breakdown_of(struct stretch stretch, size_t outer_frames);
/* Fills in a list of struct breakdown, in one pass over the timeline. */
void breakdowns_measure(struct timeline *timeline, const struct list *breakdowns);
/* Finds their stalls, then those of the culprits, and so on for a few steps. */
void breakdowns_explain(struct timeline *timeline, struct list breakdowns);

/* The part of another breakdown that has the same path, or NULL. */
const struct part *matching_part(const struct breakdown *other, const struct part *part);

static inline int64_t stretch_ns(struct stretch stretch) {
    return stretch.to_ns - stretch.from_ns;
}

/* The part of `stretch` in which the span that `event` ends was going on. It may be negative. */
struct stretch overlap_of(struct stretch stretch, const struct event *event);

#endif
