/* The descriptions of the counters that tallies and gauges hold. */
#ifndef PROFPLUG_RUNTIME_COUNTERS_H
#define PROFPLUG_RUNTIME_COUNTERS_H

#include <stdint.h>

/* Puts those of WORDS in the recording, unless they are there. */
void pp_describe_counters(uint32_t words);

#endif
