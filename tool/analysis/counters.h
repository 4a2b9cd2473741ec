/* Which counter to show. */
#ifndef ANALYSIS_COUNTERS_H
#define ANALYSIS_COUNTERS_H

#include "model/model.h"

/* The most useful of the recorded counters, for a user who names none. */
const struct counter *default_counter(const struct model *model);

/* If no counter has this name, ends the command with a list of those that exist. */
const struct counter *counter_named(const struct model *model, const char *name);

/* Says that a counter was not recorded, and how to record it. */
const char *explain_unrecorded(const struct counter *counter);

#endif
