// Makes ordinary calls of the tail calls that would cost a path a frame that it needs.
#ifndef PROFPLUG_PLUGIN_TAIL_CALLS_H
#define PROFPLUG_PLUGIN_TAIL_CALLS_H

#include "gcc.h"

// An early pass, over the whole unit, that marks the functions at which paths start.
opt_pass *make_roots_pass();

opt_pass *make_tail_calls_pass();

#endif
