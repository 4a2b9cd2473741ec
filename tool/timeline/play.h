/* A timeline's events in order of time. Whatever the trace lacks, each thread's calls and waits
   nest, and everything that begins also ends: the player supplies the missing halves. */
#ifndef TIMELINE_PLAY_H
#define TIMELINE_PLAY_H

#include "timeline/event.h"

/* The event, its target and its data last only during the call. */
typedef void event_visitor(void *context, const struct event *event);

/* Ends whatever is open at `until_ns`, as if the trace did. */
void timeline_play(struct timeline *timeline, int64_t until_ns, event_visitor *visit,
                   void *context);

#endif
