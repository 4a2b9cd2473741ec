/* The record and the two counters of each declared resource. */
#ifndef PROFPLUG_RUNTIME_DECLARED_RESOURCES_H
#define PROFPLUG_RUNTIME_DECLARED_RESOURCES_H

#include "base/text.h"
#include "profplug/format.h"

/* Makes them the first time. Null if there is no room. */
struct pp_declared_resource *pp_resource_named(const char *name, bool is_pointer);

/* Appends "  NAME_USED 25  NAME_LIVE 3 (peak 4)" for each. */
void pp_append_resources(struct pp_text *line);

#endif
