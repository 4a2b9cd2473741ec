/* Ranks the calls that `slow` kept, and divides up the time of each. */
#ifndef ANALYSIS_SLOW_CALLS_H
#define ANALYSIS_SLOW_CALLS_H

#include "analysis/waiting.h"

/* Both lists have the slowest first. */
struct list ranked_slow_subjects(const struct model *model, const char *pattern);
struct list ranked_slow_calls(const struct slow_subject *subject);
/* The call's struct line_times, ranked. The time that its waits do not account for is `running`,
   and is divided among its sampled lines. */
struct list times_of_slow_call(const struct slow_call *call);

#endif
