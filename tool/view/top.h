/* One screen of `profplug top`. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "analysis/trend.h"
#include "model/model.h"

/* Draws a screen. The trend carries the figures over to the next one. */
void show_top(struct trend *trend, const struct model *model);

#endif
