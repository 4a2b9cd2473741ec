// The pass that leaves room for probes and labels what the function's record describes.
#ifndef PROFPLUG_PLUGIN_PROBE_PASS_H
#define PROFPLUG_PLUGIN_PROBE_PASS_H

#include "gcc.h"

opt_pass *make_probe_pass();

#endif
