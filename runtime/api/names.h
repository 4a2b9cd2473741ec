/* From a name that the program gives to its string in the recording, without hashing its text each
   time. Each gives 0 when there is no room. */
#ifndef PROFPLUG_RUNTIME_NAMES_H
#define PROFPLUG_RUNTIME_NAMES_H

#include "base/map.h"
#include "base/recording.h"

extern struct pp_map pp_literals; /* by address */

pp_ref pp_find_name(const char *name, bool is_literal);

PP_INLINE pp_ref pp_known_literal(const char *name) {
    return (pp_ref)(uintptr_t)pp_map_get(&pp_literals, (uintptr_t)name);
}

PP_INLINE pp_ref pp_name(const char *name, bool is_literal) {
    pp_ref known = is_literal ? pp_known_literal(name) : 0;
    return pp_likely(known) ? known : pp_find_name(name, is_literal);
}

/* A new module's literals may lie where an unloaded one's did. */
void pp_forget_literals(void);

#endif
