// Turns a tail call into an ordinary call where a path needs the caller's frame.
#ifndef PROFPLUG_PLUGIN_TAIL_CALLS_H
#define PROFPLUG_PLUGIN_TAIL_CALLS_H

#include "gcc.h"

// An early pass, over the whole unit, that marks the functions at which paths start.
opt_pass *make_roots_pass();

opt_pass *make_tail_calls_pass();

#endif
