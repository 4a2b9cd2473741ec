/* What a screen of `profplug top` has to show, before it is fitted to the terminal. */
#ifndef VIEW_TOP_SECTIONS_H
#define VIEW_TOP_SECTIONS_H

#include "analysis/places.h"
#include "analysis/trend.h"

enum { FIGURES = 3 };

struct row {
    const struct place *place; /* or NULL */
    const char *name;
    int64_t value, count;
    struct movement movement;
};

struct section {
    const char *heading;
    const char *titles[FIGURES + 1];
    struct list rows; /* struct row, ranked */
    void (*describe)(const struct section *, const struct row *, const char *figures[FIGURES]);
    int64_t ns_per_value; /* 0 if the values are counts */
    int64_t recent_total;
    size_t shown;
};

/* Takes the next look at a model of one process. Gives a list of struct section. */
struct list top_sections(struct trend *trend, const struct model *model);
/* Before a look: the processes of `ended` were in the last one, and will not be in this. */
void top_forget(struct trend *trend, const struct model *ended);

#endif
