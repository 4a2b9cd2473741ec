/* Compares many processes, and finds those whose counters are far from the median. */
#ifndef ANALYSIS_FLEET_H
#define ANALYSIS_FLEET_H

#include "model/model.h"

enum grouping { BY_PROCESS, BY_HOST, BY_RANK };

struct fleet_member {
    const char *name;
    struct list processes;
    /* By counter id. The program's own counters are left at 0. */
    struct amount *totals;
    bool *is_outlier;
    bool has_outlier;
};

struct outlier {
    const struct fleet_member *member;
    const struct counter *counter;
    int64_t value, median;
};

struct fleet {
    struct list members;  /* struct fleet_member, in order of name */
    struct list outliers; /* struct outlier, furthest from the median first */
};

struct fleet fleet_of(const struct model *model, enum grouping grouping);

#endif
