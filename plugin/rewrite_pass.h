// Rewrites calls such as open, pthread_mutex_lock and fork into calls of their wrappers' stubs.
#ifndef PROFPLUG_PLUGIN_REWRITE_PASS_H
#define PROFPLUG_PLUGIN_REWRITE_PASS_H

#include "gcc.h"

// Registers the callbacks that the pass needs.
void prepare_rewriting(const char *plugin);

// The second pass must follow the first.
opt_pass *make_rewrite_pass();
opt_pass *make_source_names_pass();

// Writes the stubs that the unit's code refers to.
void write_stubs();

#endif
