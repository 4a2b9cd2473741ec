/* The descriptions of the counters that tallies and gauges hold. */
#ifndef PROFPLUG_RUNTIME_COUNTERS_H
#define PROFPLUG_RUNTIME_COUNTERS_H

#include <stdint.h>

/* Puts those of WORDS in the recording, unless they are there. */
void pp_describe_counters(uint32_t words);

/* MEM_LOST is described only once there has been a search. Until then it is unknown, not 0. */
void pp_describe_lost_counter(void);

#endif
