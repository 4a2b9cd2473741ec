/* Misuse that the runtime has seen. */
#ifndef PROFPLUG_RUNTIME_PROBLEMS_H
#define PROFPLUG_RUNTIME_PROBLEMS_H

#include "profplug/format.h"

/* Counts one occurrence of a problem. Returns the record for its kind and paths, or null if there
   is no room. Problems of one kind at the same paths must have the same number of steps. */
struct pp_problem *pp_report_problem(enum pp_problem_kind kind, int descriptor,
                                     const struct pp_step *steps, uint32_t step_count);

/* The number of distinct problems, leaving out warnings and those withdrawn. */
uint64_t pp_count_problems(void);

#endif
