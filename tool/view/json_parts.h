/* Pieces of the JSON reports. Each writes members of the open object, unless it says otherwise. */
#ifndef VIEW_JSON_PARTS_H
#define VIEW_JSON_PARTS_H

#include "base/json.h"
#include "view/report.h"

void write_stack(yajl_gen json, const struct path *path);
void write_place(yajl_gen json, const struct place *place);
/* Writes an object for each place into the open array. `mode` may be NULL. */
void write_places(yajl_gen json, const struct list *places, const char *value_key,
                  const char *mode);

void write_finding(yajl_gen json, const struct finding *finding);
void write_process_facts(yajl_gen json, const struct process *process);
void write_heap_sites(yajl_gen json, const struct model *model);
void write_process_memory(yajl_gen json, const struct process *process);
void write_locks(yajl_gen json, const struct report *report);

struct line_time;
void write_line_time(yajl_gen json, const struct line_time *time);
void write_causes(yajl_gen json, const int64_t by_cause[PP_CAUSES]);
void write_thread_groups(yajl_gen json, const struct model *model);

#endif
