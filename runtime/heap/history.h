/* MEM_LIVE over time, for the whole heap and for each path that holds a fair amount. Every path's
   level is noted at once, by the first change of the heap to find that a slot of time has ended. */
#ifndef PROFPLUG_RUNTIME_HEAP_HISTORY_H
#define PROFPLUG_RUNTIME_HEAP_HISTORY_H

#include "base/recording.h"

bool pp_is_history_due(pp_ticks now);
void pp_extend_heap_history(pp_ticks now);

/* Slots grow with the time that they cover. After a week, an hour of counting would fall in one. */
void pp_restart_heap_history(void);

#endif
