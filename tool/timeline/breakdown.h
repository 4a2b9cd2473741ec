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
    bool longest_failed, longest_is_cut;
    const struct traced_use *lock; /* that a wait needed: for a condition, its mutex or NULL */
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

/* One thread's holds from one line, as far as they fell within a wait. */
struct holder {
    const struct traced_thread *thread;
    const struct traced_use *use;
    int64_t ns, count;
    struct stretch longest;
};

/* The longest of a part's waits. */
struct stall {
    const struct part *part;
    /* For a condition: the last thread to signal it, or NULL. */
    const struct traced_thread *signaller;
    const struct traced_use *signal;
    int64_t signalled_ns; /* or else the start of the wait */
    /* Who held the lock for most of the time after that, or NULL. */
    const struct holder *holder;
    int64_t others_held_ns;
    /* Of whichever of the two accounts for more of the wait; NULL if that is little. */
    struct breakdown *meanwhile;
    const struct traced_use *blamed;
    bool blames_holder;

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
