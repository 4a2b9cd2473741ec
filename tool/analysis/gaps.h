/* What the figures lack. */
#ifndef ANALYSIS_GAPS_H
#define ANALYSIS_GAPS_H

#include "model/model.h"

struct gap {
    const char *kind; /* for scripts, as "unseen" */
    const char *text;
    int64_t count;
    bool hides_faults; /* a leak or a problem may have gone unnoticed */
};

/* A list of struct gap. */
struct list find_gaps(const struct model *model);

#endif
