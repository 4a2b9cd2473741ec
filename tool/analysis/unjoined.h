/* Threads that ended, and whose stacks libc still keeps for a join that never came. */
#ifndef ANALYSIS_UNJOINED_H
#define ANALYSIS_UNJOINED_H

#include "analysis/findings.h"

/* A struct finding for each path that started some, in the program's functions. */
struct list find_unjoined_threads(const struct model *model);

#endif
