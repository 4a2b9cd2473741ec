/* One screen of `profplug top`. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "analysis/trend.h"
#include "model/model.h"

/* Of a model of one process. The trend carries its figures to the next screen. */
void show_top(struct trend *trend, const struct model *model);

#endif
