/* The controls of the program's allocator: glibc's, tcmalloc's or jemalloc's. */
#ifndef PROFPLUG_RUNTIME_ALLOCATOR_H
#define PROFPLUG_RUNTIME_ALLOCATOR_H

#include "base/text.h"

enum pp_outcome { PP_DONE, PP_NO_SUCH_PROPERTY, PP_REFUSED };

struct pp_allocator {
    const char *name;
    void (*landmark)(void);        /* a function of its own; null if it is not there */
    const char *const *properties; /* the chief ones, ending with null */
    const char *instead_of_release_rate;
    void (*list_figures)(struct pp_text *reply);
    void (*release)(void);
    /* release_rate is in thousandths. */
    enum pp_outcome (*get)(const char *name, uint64_t *value);
    enum pp_outcome (*set)(const char *name, uint64_t value);
};

#define PP_RELEASE_RATE "release_rate"

/* Null if it is none of those. */
const struct pp_allocator *pp_find_allocator(void);

/* ---- For allocators/ ---- */

#define PP_WEAK(symbol) __asm__(symbol) __attribute__((weak))

/* What GET says of NAME, or 0. */
uint64_t pp_figure(enum pp_outcome (*get)(const char *, uint64_t *), const char *name);

#endif
