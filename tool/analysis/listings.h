/* One counter by the lines of each function, and the source files that those lines are in. */
#ifndef ANALYSIS_LISTINGS_H
#define ANALYSIS_LISTINGS_H

#include "model/model.h"

#include <stdio.h>

/* What was charged at a line, with the libraries that it called; and with all that it called. */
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

/* Tries the path as it was compiled, and then ever shorter ends of it under `folder`, which may be
   NULL. Returns NULL and sets errno if there is no such file. */
FILE *open_source(const char *file, const char *folder);
/* A line of source as it is shown: with spaces for its tabs, and without its ending. */
const char *source_line_text(const char *line);

#endif
