/* Waits that will never end, each told as who waits where, for what, and who has it. */
#ifndef ANALYSIS_HANGS_H
#define ANALYSIS_HANGS_H

#include "analysis/findings.h"

/* A list of struct finding: deadlocks, orphaned locks, and processes that are stuck. */
struct list find_hangs(const struct model *model);

#endif
