/* The slowest calls of a function, or runs of a region, beside the median one. */
#ifndef TIMELINE_SLOWEST_H
#define TIMELINE_SLOWEST_H

#include "timeline/breakdown.h"

struct timed_call {
    const char *name;
    struct interval interval;
    size_t outer_frames;
    unsigned unseen;
    struct breakdown *breakdown;
};

struct slowest {
    const struct timeline *timeline;
    const char *pattern;
    bool is_region;
    /* A recursive call is not counted apart from the outermost one. */
    int64_t whole_count, partial_count;
    /* These two cover the whole calls, and are accurate to 1%. The median is NULL if there are
       none. */
    const struct timed_call *median;
    int64_t p99_ns;
    /* Paths on which throttle stopped tracing the function may hide slower calls than `calls`. */
    int64_t throttled_count;             /* all the calls on them */
    const struct path *throttled_caller; /* the nearest traced caller of one of them, or NULL */
    struct list calls; /* struct timed_call, slowest first; empty if nothing matches */
};

/* `pattern` is a name or a glob, with or without its namespaces and classes. */
struct slowest slowest_find(struct timeline *timeline, const char *pattern, size_t most_calls);

#endif
