/* `profplug stacks`. */
#ifndef VIEW_STACKS_H
#define VIEW_STACKS_H

#include "view/report.h"

void show_stacks(const struct report *report);
void show_stacks_json(const struct report *report);

#endif
