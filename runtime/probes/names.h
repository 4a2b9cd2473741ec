/* The table by which readers name the function numbers in call trees and traces. */
#ifndef PROFPLUG_RUNTIME_PROBE_NAMES_H
#define PROFPLUG_RUNTIME_PROBE_NAMES_H

#include "code/modules.h"

/* Puts the names of MODULE's functions in the recording, unless they are there. Returns false if
   there is no room. Within the critical section. */
bool pp_name_functions(const struct pp_loaded_module *module);

/* The same for every module with probes, in a forked child's new recording. */
void pp_name_probed_functions(void);

#endif
