/* MEM_LIVE over time, for the whole heap and for each path that holds enough to matter. No timer is
   needed: the first change of the heap after a slot of time has ended notes the level of every
   path. */
#ifndef PROFPLUG_RUNTIME_HEAP_HISTORY_H
#define PROFPLUG_RUNTIME_HEAP_HISTORY_H

#include "base/recording.h"

bool pp_is_history_due(pp_ticks now);
void pp_extend_heap_history(pp_ticks now);

/* Starts the history again when counting starts. Slots get longer as the run goes on, so after a
   week an hour of counting would otherwise fall in one slot. */
void pp_restart_heap_history(void);

#endif
