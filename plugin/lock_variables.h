// Descriptions of the static variables that contain locks, by which the runtime names an address.
#ifndef PROFPLUG_PLUGIN_LOCK_VARIABLES_H
#define PROFPLUG_PLUGIN_LOCK_VARIABLES_H

#include "assembly.h"

// Adds to LABELS the pp_lock_variable of DECL, and of the variables that its initialiser points
// to, where they contain locks. IS_LOCK says that DECL is used as a lock, whatever its type.
void describe_lock_variables(tree decl, bool is_lock, vec<label_id> &labels);

#endif
