/* MEM_LIVE over time, for the whole heap and for each path that holds a fair amount. Every path's
   level is noted at once, by the first change of the heap to find that a slot of time has ended. */
#ifndef PROFPLUG_RUNTIME_HEAP_HISTORY_H
#define PROFPLUG_RUNTIME_HEAP_HISTORY_H

#include "base/recording.h"

extern __thread int32_t pp_changes_before_look;

void pp_look_at_heap_clock(void);

/* A busy thread reads the clock only now and then. */
PP_INLINE void pp_before_heap_change(int64_t size) {
    if (pp_unlikely(--pp_changes_before_look < 0 || size >= PP_LARGE_BLOCK))
        pp_look_at_heap_clock();
}

#endif
