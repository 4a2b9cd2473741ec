// The declared functions, defined elsewhere, that a call through a pointer may reach.
#ifndef PROFPLUG_PLUGIN_POINTER_TARGETS_H
#define PROFPLUG_PLUGIN_POINTER_TARGETS_H

#include "gcc.h"

void prepare_pointer_targets(const char *plugin);

// Searches the whole unit, the first time that it is called.
void find_pointer_targets(gimple_seq first_body);

// A TREE_LIST of the declared functions that the unit uses but does not define. Each function is a
// TREE_VALUE, and its TREE_PURPOSE is a weak reference to it. The unit's own uses may all be in
// dead code, and a strong reference would then break the link.
tree pointer_targets();

#endif
