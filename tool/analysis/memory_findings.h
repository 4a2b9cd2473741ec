/* What is wrong with a process's memory. Each gives a list of struct finding, gravest first. */
#ifndef ANALYSIS_MEMORY_FINDINGS_H
#define ANALYSIS_MEMORY_FINDINGS_H

#include "analysis/findings.h"

struct list find_lost_memory(const struct model *model);
struct list find_rising_heap(const struct model *model);
struct list find_own_allocators(const struct model *model);

#endif
