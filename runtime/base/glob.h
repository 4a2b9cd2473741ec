/* Shell patterns: *, ? and [a-z]. fnmatch may allocate or load a library, so it cannot be used
   within the critical section. */
#ifndef PROFPLUG_RUNTIME_GLOB_H
#define PROFPLUG_RUNTIME_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PP_GLOB_SEPARATOR = '\n' };

/* GLOBS is a list of patterns with PP_GLOB_SEPARATOR between them. Returns a bit for each that NAME
   matches, starting from the lowest. Patterns past the 63rd share the last bit. */
uint64_t pp_matching_globs(const char *globs, const char *name);

static inline uint64_t pp_next_glob_bit(uint64_t bit) {
    return bit << 1 ? bit << 1 : bit;
}

/* The length of the first pattern in GLOBS. */
size_t pp_glob_length(const char *globs);

#endif
