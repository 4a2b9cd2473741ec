/* Caveats: what was dropped, folded, sampled or unseen, and so is missing from the figures. */
#ifndef ANALYSIS_CAVEATS_H
#define ANALYSIS_CAVEATS_H

#include "model/model.h"

struct caveat {
    const char *kind; /* for scripts, as "unseen" */
    const char *text;
    int64_t count;
    bool hides_problems; /* a leak or a problem may have gone unnoticed */
};

/* A list of struct caveat. */
struct list find_caveats(const struct model *model);

#endif
