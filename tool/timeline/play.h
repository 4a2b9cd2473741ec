/* Replays a timeline's events in order of time. The trace may lack the start or the end of a call
   or wait. The player supplies those, so a visitor always sees them paired and properly nested. */
#ifndef TIMELINE_PLAY_H
#define TIMELINE_PLAY_H

#include "timeline/event.h"

/* The event, its target and its data last only during the call. */
typedef void event_visitor(void *context, const struct event *event);

/* Ends whatever is open at `until_ns`, as if the trace did. */
void timeline_play(struct timeline *timeline, int64_t until_ns, event_visitor *visit,
                   void *context);

#endif
