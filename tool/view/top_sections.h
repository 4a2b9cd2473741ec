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
    struct change change;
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

/* Adds the model to the trend as its next reading, and returns a list of struct section. */
struct list top_sections(struct trend *trend, const struct model *model);
/* Call this before a reading. The processes in `ended` were in the previous reading, but will not
   be in this one. */
void top_forget(struct trend *trend, const struct model *ended);

#endif
