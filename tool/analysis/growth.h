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

/* These give lists of struct change, from the greatest growth to the greatest fall. The first is
   good until it is asked for again. A side's counter may be NULL. PERF_TICKS is given as CPU time,
   since the rates may differ. */
struct list path_changes(struct comparison *comparison, const struct counter *counters[SIDES]);
struct list lock_wait_changes(struct comparison *comparison);

/* The struct findings that only the later model has. */
struct list new_failures(struct comparison *comparison);

/* A counter's value in the unit that changes are given in. */
int64_t comparable_value(const struct model *model, const struct counter *counter, int64_t value);

#endif
