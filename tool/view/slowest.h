/* `profplug slowest` for a trace. */
#ifndef VIEW_SLOWEST_H
#define VIEW_SLOWEST_H

#include "timeline/slowest.h"

/* `all` keeps the callees that took little of the time. */
void show_slowest(const struct slowest *slowest, bool all);
void show_slowest_json(const struct slowest *slowest);

#endif
