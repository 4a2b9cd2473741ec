/* Misuse that the runtime has seen. */
#ifndef PROFPLUG_RUNTIME_PROBLEMS_H
#define PROFPLUG_RUNTIME_PROBLEMS_H

#include "profplug/format.h"

/* Counts one more time of a problem, in the record for its paths. Returns that, or null.
   Problems of one kind at the same paths must have the same number of steps. */
struct pp_problem *pp_report_problem(enum pp_problem_kind kind, int descriptor,
                                     const struct pp_step *steps, uint32_t step_count);

/* How many different ones stand, not counting warnings. */
uint64_t pp_count_problems(void);

#endif
