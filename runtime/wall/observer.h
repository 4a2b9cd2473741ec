/* Waits that no wrapper sees: inline futexes, libc's own locks, and calls made within libc. The
   runtime's own thread looks at the others in turn. The kernel tells it where a blocked one is, and
   that one's stack holds still, so it is unwound with no signal and is never woken. */
#ifndef PROFPLUG_RUNTIME_OBSERVER_H
#define PROFPLUG_RUNTIME_OBSERVER_H

#include <stdint.h>

/* For the runtime's own thread. Returns the nanoseconds until it should be called again. */
uint64_t pp_observe_if_due(void);

#endif
