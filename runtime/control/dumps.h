/* Snapshots: those asked for, periodic ones, and those that a counter sets off. */
#ifndef PROFPLUG_RUNTIME_DUMPS_H
#define PROFPLUG_RUNTIME_DUMPS_H

#include "base/text.h"

/* Writes one to PATH, or for null to the next numbered name. REPLY gets the name or the fault. */
bool pp_dump(const char *path, const char *reason, struct pp_text *reply);

bool pp_has_automatic_dumps(void);

/* For the service thread. Returns the nanoseconds until it should be called again. */
uint64_t pp_dump_if_due(void);

/* Adds to the reply of `status`. */
void pp_describe_dumps(struct pp_text *reply);

#endif
