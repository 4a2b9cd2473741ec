/* Starting to record. */
#ifndef PROFPLUG_RUNTIME_START_H
#define PROFPLUG_RUNTIME_START_H

#include "profplug/abi.h"

#include <stdbool.h>

/* Each module's bootstrap calls this. In a static link the first call starts the runtime; the
   shared one starts when it is loaded. */
__attribute__((visibility("default"))) void profplug_register(struct pp_bootstrap *bootstrap);

/* Opens this process's recording and fills in what it starts with. If it cannot, it has said why,
   and nothing is recorded from then on. */
bool pp_begin_recording(void);

/* Starts with WORDS in a process that has not recorded. Returns whether it did so. If an earlier
   call has, this one only brings back the runtime's thread. */
bool pp_start_late(const char *words);

/* Call it as the process ends. It removes the file if `attach` has finished with it, or a server
   that forks would fill /tmp with its children's recordings. */
void pp_remove_if_left_by_attach(void);

#endif
