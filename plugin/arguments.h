// The -fplugin-arg-profplug-... options.
#ifndef PROFPLUG_PLUGIN_ARGUMENTS_H
#define PROFPLUG_PLUGIN_ARGUMENTS_H

#include "gcc.h"

struct plugin_options {
    vec<const char *> include, exclude, include_file, exclude_file; // globs
    int min_size;
    bool no_probes, explain, lto;
};

extern plugin_options options;

// Fills in `options`, or reports an error and returns false.
bool parse_options(const plugin_name_args *plugin);

// Why the options or the source leave FUN without probes, or null.
const char *reason_to_omit_probes(function *fun);

#endif
