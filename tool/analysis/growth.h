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
    /* For a path: its line with the largest value, in the later run if possible. */
    struct place place;
};

struct comparison {
    const struct model *models[SIDES];
    struct map names, paths;
    struct change **change_of[SIDES]; /* by path id */
};

struct comparison compare_models(const struct model *before, const struct model *after);

/* One counter in both runs. If it is the program's own, one run may lack it, and that side is
   NULL. */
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

/* These return lists of struct change, from the greatest growth to the greatest fall. The result of
   path_changes is valid only until its next call. */
struct list path_changes(struct comparison *comparison, const struct counter_pair *pair);
struct list lock_wait_changes(struct comparison *comparison);

/* The struct findings that only the later model has. */
struct list new_problems(struct comparison *comparison);

#endif
