/* MEM_LIVE as it changes, and what each path held at its peak.

   Nothing is copied at a new peak. A gauge that has not changed since then still shows what it
   held, and one that is about to change first puts that aside. */
#ifndef PROFPLUG_RUNTIME_HEAP_LEVELS_H
#define PROFPLUG_RUNTIME_HEAP_LEVELS_H

#include "base/recording.h"

/* GAUGE's path gains COUNT blocks of BYTES in all, or loses them if those are negative. */
void pp_change_heap(pp_ref gauge, int64_t count, int64_t bytes);

/* The present level becomes the peak. */
void pp_reset_heap_peak(void);

#endif
