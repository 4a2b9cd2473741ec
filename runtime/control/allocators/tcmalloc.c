#include "control/allocator.h"
#include "control/reply.h"

int tcmalloc_read(const char *name, size_t *value) PP_WEAK("MallocExtension_GetNumericProperty");
int tcmalloc_write(const char *name, size_t value) PP_WEAK("MallocExtension_SetNumericProperty");
void tcmalloc_release_all(void) PP_WEAK("MallocExtension_ReleaseFreeMemory");
/* Its C interface has no accessor. */
extern double tcmalloc_rate PP_WEAK("_ZN62FLAG__namespace_do_not_use_directly_use_DECLARE_double_"
                                    "instead27FLAGS_tcmalloc_release_rateE");

enum { HIGHEST_RATE = 1000000 };

static enum pp_outcome tcmalloc_get(const char *name, uint64_t *value) {
    if (!pp_equal(name, PP_RELEASE_RATE) || !&tcmalloc_rate)
        return tcmalloc_read(name, value) ? PP_DONE : PP_NO_SUCH_PROPERTY;
    *value = (uint64_t)(tcmalloc_rate * 1000 + 0.5);
    return PP_DONE;
}

static enum pp_outcome tcmalloc_set(const char *name, uint64_t value) {
    uint64_t before = 0;
    if (tcmalloc_get(name, &before) != PP_DONE)
        return PP_NO_SUCH_PROPERTY;
    if (!pp_equal(name, PP_RELEASE_RATE))
        return tcmalloc_write(name, value) ? PP_DONE : PP_REFUSED;
    if (value > HIGHEST_RATE)
        return PP_REFUSED;
    tcmalloc_rate = (double)value / 1000;
    return PP_DONE;
}

static void tcmalloc_list_figures(struct pp_text *reply) {
    uint64_t used = pp_figure(tcmalloc_get, "generic.current_allocated_bytes");
    uint64_t released = pp_figure(tcmalloc_get, "tcmalloc.pageheap_unmapped_bytes");
    uint64_t held = pp_figure(tcmalloc_get, "generic.heap_size") - released;
    pp_add_row(reply, "bytes in use", used);
    pp_add_row(reply, "bytes free", held > used ? held - used : 0);
    pp_add_row(reply, "bytes from system", held);
    pp_add_row(reply, "bytes released", released);
    pp_add_row(reply, "bytes in thread caches",
               pp_figure(tcmalloc_get, "tcmalloc.current_total_thread_cache_bytes"));
}

static const char *const tcmalloc_properties[] = {PP_RELEASE_RATE,
                                                  "tcmalloc.max_total_thread_cache_bytes",
                                                  "tcmalloc.aggressive_memory_decommit", NULL};

const struct pp_allocator pp_tcmalloc = {
    .name = "tcmalloc",
    .landmark = tcmalloc_release_all,
    .properties = tcmalloc_properties,
    .instead_of_release_rate = "tcmalloc.aggressive_memory_decommit",
    .list_figures = tcmalloc_list_figures,
    .release = tcmalloc_release_all,
    .get = tcmalloc_get,
    .set = tcmalloc_set,
};
