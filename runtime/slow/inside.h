/* What happened inside a call, from the calling thread's journal. */
#ifndef PROFPLUG_RUNTIME_INSIDE_H
#define PROFPLUG_RUNTIME_INSIDE_H

#include "slow/slow.h"

/* Fills in all of CALL but `subject` and `ended`. Within the critical section. */
void pp_describe_inside(struct pp_slow_call *call, pp_ticks began, pp_ticks ended);

#endif
