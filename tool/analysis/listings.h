/* One counter by the lines of each function. */
#ifndef ANALYSIS_LISTINGS_H
#define ANALYSIS_LISTINGS_H

#include "model/model.h"

/* `own` is what was charged at a line and in the libraries that it called. `total` also includes
   all its other callees. */
struct line_figures {
    uint64_t number;
    struct amount own, total;
    const struct path *last_counted; /* so that recursion counts once */
};

struct listing {
    const struct function *function;
    const char *file;
    struct map lines; /* struct line_figures, earliest first */
    struct line_figures sum;
};

/* A list of struct listing, largest total first, of the functions that the counter charges.
   `pattern` is as for function_matches, or NULL for all. */
struct list listings_of(const struct model *model, const struct counter *counter,
                        const char *pattern);

#endif
