/* Shell patterns: *, ? and [a-z]. fnmatch may allocate or load a library, so it cannot be used
   within the critical section. */
#ifndef PROFPLUG_RUNTIME_GLOB_H
#define PROFPLUG_RUNTIME_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PP_GLOB_SEPARATOR = '\n' };

/* Which of GLOBS, which have a separator between them, NAME matches: a bit for each, from the
   lowest. Those past the 63rd share the last. */
uint64_t pp_matching_globs(const char *globs, const char *name);

static inline uint64_t pp_next_glob_bit(uint64_t bit) {
    return bit << 1 ? bit << 1 : bit;
}

/* That of the first. */
size_t pp_glob_length(const char *globs);

#endif
