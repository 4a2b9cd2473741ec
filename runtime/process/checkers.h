/* Sanitizers and valgrind, whose findings must not change. */
#ifndef PROFPLUG_RUNTIME_CHECKERS_H
#define PROFPLUG_RUNTIME_CHECKERS_H

#include "profplug/format.h"

#include <stdbool.h>

/* Whether the process has a checker that rules out all recording. If so, *WHICH says which. */
bool pp_must_stand_aside(enum pp_blind_spot *which);

/* Whether it runs under any of valgrind's tools, even one that allows recording. */
bool pp_is_under_valgrind(void);

/* Whether it has one whose allocator must be called directly. */
bool pp_has_heap_checker(void);

#endif
