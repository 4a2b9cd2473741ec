#include "control/allocator.h"

#include "code/wrappers.h"

#include <dlfcn.h>

extern const struct pp_allocator pp_tcmalloc, pp_jemalloc, pp_glibc;

/* Whether FUNCTION is in the library that supplies malloc, since an allocator may be loaded and not
   used. If that cannot be told, it is enough that FUNCTION exists. */
static bool lies_beside_malloc(void (*function)(void)) {
    struct dl_find_object own;
    struct dl_find_object allocator;
    if (!function || _dl_find_object((void *)function, &own) != 0 ||
        _dl_find_object((void *)pp_real[PP_CALL_malloc], &allocator) != 0)
        return function;
    return own.dlfo_link_map == allocator.dlfo_link_map;
}

const struct pp_allocator *pp_find_allocator(void) {
    /* glibc comes last, since it is always there. */
    static const struct pp_allocator *const known[] = {&pp_tcmalloc, &pp_jemalloc, &pp_glibc, NULL};
    const struct pp_allocator *const *allocator = known;
    while (*allocator && !lies_beside_malloc((*allocator)->landmark))
        allocator++;
    return *allocator;
}

uint64_t pp_figure(enum pp_outcome (*get)(const char *, uint64_t *), const char *name) {
    uint64_t value = 0;
    return get(name, &value) == PP_DONE ? value : 0;
}
