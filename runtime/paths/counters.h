/* A counter describes itself in the recording, so the command can show one that it has never heard
   of. Its amounts are the tallies or gauges of one resource. */
#ifndef PROFPLUG_RUNTIME_COUNTERS_H
#define PROFPLUG_RUNTIME_COUNTERS_H

#include "profplug/format.h"

#include <stdbool.h>

/* A subsystem's list of these ends with one that has no name. */
struct pp_counter_row {
    const char *name, *description;
    const char *word; /* the one that a user is told to set for it */
    uint32_t words;   /* any of which records it */
    enum pp_resource resource;
    enum pp_unit unit;
    enum pp_counter_kind kind;
    uint32_t estimating_words; /* those that only sample it */
};

/* Puts ROW in the recording, unless it is there. */
void pp_describe_counter(const struct pp_counter_row *row, bool is_estimate);

/* Makes readers pass over all that are there, until they are described again. */
void pp_withdraw_counters(void);

#endif
