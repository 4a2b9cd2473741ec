/* `profplug diff`. */
#ifndef VIEW_DIFF_H
#define VIEW_DIFF_H

#include "analysis/growth.h"
#include "view/report.h"

/* `report` is of the later model. `counter` is a name, or NULL for all that both have. */
void show_diff(const struct report *report, const struct model *before, const char *counter);
void show_diff_json(const struct report *report, const struct model *before, const char *counter);

#endif
