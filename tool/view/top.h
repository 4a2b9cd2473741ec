/* One screen of `profplug top`. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "analysis/trend.h"
#include "model/model.h"

struct top {
    size_t columns, rows;
    const char *line_start;
    struct trend trend;
};

/* Prints fewer than top->rows lines, of a model of one process. */
void show_top(struct top *top, const struct model *model);

#endif
