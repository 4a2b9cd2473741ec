/* Comparing the descriptor records with the kernel's table. */
#ifndef PROFPLUG_RUNTIME_AUDIT_H
#define PROFPLUG_RUNTIME_AUDIT_H

#include "profplug/format.h"

/* Marks as closed the descriptors that the kernel no longer has. Open ones with no record get
   STATE, which is PP_FD_INHERITED at the start and PP_FD_UNSEEN at the end. Returns whether /proc
   could be listed. */
bool pp_audit_descriptors(enum pp_descriptor_state state);

#endif
