/* The controls of the program's allocator: glibc's, tcmalloc's or jemalloc's. */
#ifndef PROFPLUG_RUNTIME_ALLOCATOR_H
#define PROFPLUG_RUNTIME_ALLOCATOR_H

#include "base/text.h"

enum pp_outcome { PP_DONE, PP_NO_SUCH_PROPERTY, PP_REFUSED };

struct pp_allocator {
    const char *name;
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

#endif
