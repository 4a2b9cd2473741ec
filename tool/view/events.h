/* A timeline, event by event. */
#ifndef VIEW_EVENTS_H
#define VIEW_EVENTS_H

#include "timeline/play.h"

#include <yajl/yajl_gen.h>

void show_events(struct timeline *timeline, struct time_window window);
/* One object on each line. */
void show_events_json(struct timeline *timeline, struct time_window window);

/* The processes and threads, with how many events each has and has lost. */
void show_event_summary(struct timeline *timeline, bool as_json);
void show_traced_process(const struct traced_process *process);

/* What is particular to the event's kind, as members of the open object. */
void write_event_details(yajl_gen json, const struct event *event);

#endif
