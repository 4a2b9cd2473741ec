/* What changed between two models. Paths are matched by their functions' names, and locks by
   theirs, so two builds compare though their lines have moved. */
#ifndef ANALYSIS_GROWTH_H
#define ANALYSIS_GROWTH_H

#include "analysis/findings.h"

enum side { BEFORE, AFTER, SIDES };

struct change {
    const void *parent;
    const char *name;

    int64_t values[SIDES];
    struct place place; /* for a path: the line with most of its value, by preference afterwards */
};

struct comparison {
    const struct model *models[SIDES];
    struct map names, paths;
    struct change **change_of[SIDES]; /* by path id */
};

struct comparison compare_models(const struct model *before, const struct model *after);

/* One counter on both sides. The program's own may be NULL on either. */
struct counter_pair {
    const struct counter *counters[SIDES];
    const char *name;
    enum unit unit;
    bool is_level, is_estimate, sums_peaks;
    int64_t totals[SIDES];
};

/* A list of struct counter_pair, most grown first, of the counters that both sides recorded. `name`
   is that of the only one wanted, or NULL. */
struct list counter_pairs(const struct comparison *comparison, const char *name);

/* These give lists of struct change, from the greatest growth to the greatest fall. The first is
   good until it is asked for again. */
struct list path_changes(struct comparison *comparison, const struct counter_pair *pair);
struct list lock_wait_changes(struct comparison *comparison);

/* The struct findings that only the later model has. */
struct list new_problems(struct comparison *comparison);

#endif
