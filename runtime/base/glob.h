/* Shell patterns: *, ? and [a-z]. fnmatch may allocate or load a library, so it cannot be used
   within the critical section. */
#ifndef PROFPLUG_RUNTIME_GLOB_H
#define PROFPLUG_RUNTIME_GLOB_H

#include <stdbool.h>

enum { PP_GLOB_SEPARATOR = '\n' };

/* Whether NAME matches one of GLOBS, which have a separator between them. */
bool pp_matches_any_glob(const char *globs, const char *name);

#endif
