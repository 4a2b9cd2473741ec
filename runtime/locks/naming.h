/* Which class a lock belongs to, and so what it is called. */
#ifndef PROFPLUG_RUNTIME_LOCK_NAMING_H
#define PROFPLUG_RUNTIME_LOCK_NAMING_H

#include "locks/table.h"

/* Fills in the rest of NAME from its address, and returns the class, or null if there is no room.
   Within the critical section. */
struct pp_lock_class *pp_name_lock(struct pp_lock_name *name, enum pp_lock_kind kind,
                                   struct pp_place place);

/* Whether a lock first met at PLACE would get a name from the call there. */
bool pp_place_names_lock(struct pp_place place);

#endif
