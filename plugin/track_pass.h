// Puts hooks around the functions that the track file declares.
#ifndef PROFPLUG_PLUGIN_TRACK_PASS_H
#define PROFPLUG_PLUGIN_TRACK_PASS_H

#include "gcc.h"

// Registers the callbacks that the pass needs.
void prepare_tracking(const char *plugin);

opt_pass *make_track_pass();

#endif
