/* Ending the recording while the program goes on. */
#ifndef PROFPLUG_RUNTIME_STOP_H
#define PROFPLUG_RUNTIME_STOP_H

#include "profplug/format.h"

/* Says why, with DETAIL if that is not null. From then on every wrapper only passes its call on, in
   forked children too, and the runtime has no thread, timer or probe and makes no system call. */
void pp_stop_recording(enum pp_blind_spot why, const char *detail);

#endif
