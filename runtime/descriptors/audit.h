/* Comparing the descriptor records with the kernel's table. */
#ifndef PROFPLUG_RUNTIME_AUDIT_H
#define PROFPLUG_RUNTIME_AUDIT_H

#include "profplug/format.h"

/* Ends those that are no longer open, and gives the open ones that have no record STATE: at the
   start PP_FD_INHERITED, and at the end PP_FD_UNSEEN. Returns whether /proc could be listed. */
bool pp_audit_descriptors(enum pp_descriptor_state state);

#endif
