#include "control/allocator.h"
#include "control/reply.h"

#include <malloc.h>

/* Weak, so that a static link with another allocator does not pull glibc's in. */
struct mallinfo2 glibc_figures(void) PP_WEAK("mallinfo2");
int glibc_trim(size_t pad) PP_WEAK("malloc_trim");
int glibc_option(int option, int value) PP_WEAK("mallopt");

static const char *const glibc_properties[] = {"trim_threshold", "top_pad",   "mmap_threshold",
                                               "mmap_max",       "arena_max", NULL};
static const int glibc_options[] = {M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_MMAP_MAX,
                                    M_ARENA_MAX};

/* glibc has no way to read these back. So this keeps each value that was set here, plus one; 0
   means unknown. */
static uint64_t glibc_values[sizeof glibc_options / sizeof *glibc_options];

static int glibc_index(const char *name) {
    for (int i = 0; glibc_properties[i]; i++)
        if (pp_equal(glibc_properties[i], name))
            return i;
    return -1;
}

static enum pp_outcome glibc_get(const char *name, uint64_t *value) {
    int index = glibc_index(name);
    if (index < 0)
        return PP_NO_SUCH_PROPERTY;
    *value = glibc_values[index] - 1;
    return glibc_values[index] ? PP_DONE : PP_REFUSED;
}

static enum pp_outcome glibc_set(const char *name, uint64_t value) {
    int index = glibc_index(name);
    if (index < 0)
        return PP_NO_SUCH_PROPERTY;
    if (value > INT32_MAX || !glibc_option(glibc_options[index], (int)value))
        return PP_REFUSED;
    glibc_values[index] = value + 1;
    return PP_DONE;
}

static void glibc_list_figures(struct pp_text *reply) {
    struct mallinfo2 figures = glibc_figures();
    pp_add_row(reply, "bytes in use", figures.uordblks + figures.hblkhd);
    pp_add_row(reply, "bytes free", figures.fordblks);
    pp_add_row(reply, "bytes from system", figures.arena + figures.hblkhd);
    pp_add_row(reply, "bytes in own mappings", figures.hblkhd);
    pp_add_row(reply, "free chunks", figures.ordblks + figures.smblks);
}

static void glibc_release(void) {
    glibc_trim(0);
}

const struct pp_allocator pp_glibc = {
    .name = "glibc",
    .landmark = (void (*)(void))glibc_trim,
    .properties = glibc_properties,
    .instead_of_release_rate = "trim_threshold",
    .list_figures = glibc_list_figures,
    .release = glibc_release,
    .get = glibc_get,
    .set = glibc_set,
};
