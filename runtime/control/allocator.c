#include "control/allocator.h"

#include "code/wrappers.h"
#include "control/reply.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>

#define WEAK(symbol) __asm__(symbol) __attribute__((weak))

/* ---- glibc ---- */

/* Weak, so that a static link with another allocator does not pull glibc's in. */
struct mallinfo2 glibc_figures(void) WEAK("mallinfo2");
int glibc_trim(size_t pad) WEAK("malloc_trim");
int glibc_option(int option, int value) WEAK("mallopt");

static const char *const glibc_properties[] = {"trim_threshold", "top_pad",   "mmap_threshold",
                                               "mmap_max",       "arena_max", NULL};
static const int glibc_options[] = {M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_MMAP_MAX,
                                    M_ARENA_MAX};

/* glibc does not tell them, so these are the values set from here, plus one. */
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

static const struct pp_allocator glibc = {
    "glibc",       glibc_properties, "trim_threshold", glibc_list_figures,
    glibc_release, glibc_get,        glibc_set};

/* ---- tcmalloc ---- */

int tcmalloc_read(const char *name, size_t *value) WEAK("MallocExtension_GetNumericProperty");
int tcmalloc_write(const char *name, size_t value) WEAK("MallocExtension_SetNumericProperty");
void tcmalloc_release_all(void) WEAK("MallocExtension_ReleaseFreeMemory");
/* A double. Its C interface has no accessor. */
extern uint64_t tcmalloc_rate WEAK("_ZN62FLAG__namespace_do_not_use_directly_use_DECLARE_double_"
                                   "instead27FLAGS_tcmalloc_release_rateE");

/* The runtime is built without floating point, so doubles are taken apart by hand. */
enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, POINT = 32, HIGHEST_RATE = 1000000 };

static uint64_t double_from(uint64_t thousandths) {
    uint64_t fixed = (thousandths << POINT) / 1000;
    if (!fixed)
        return 0;
    int top = 63 - __builtin_clzll(fixed);
    uint64_t exponent = (uint64_t)EXPONENT_BIAS - POINT + (uint64_t)top;
    return exponent << FRACTION_BITS | (fixed ^ 1ULL << top) << (FRACTION_BITS - top);
}

static uint64_t thousandths_from(uint64_t bits) {
    int shift = EXPONENT_BIAS + FRACTION_BITS - (int)(bits >> FRACTION_BITS);
    uint64_t digits = (bits & ((1ULL << FRACTION_BITS) - 1)) | 1ULL << FRACTION_BITS;
    return shift < 1 || shift > 63 ? 0 : ((digits * 1000 >> (shift - 1)) + 1) / 2;
}

static enum pp_outcome tcmalloc_get(const char *name, uint64_t *value) {
    if (!pp_equal(name, PP_RELEASE_RATE) || !&tcmalloc_rate)
        return tcmalloc_read(name, value) ? PP_DONE : PP_NO_SUCH_PROPERTY;
    *value = thousandths_from(tcmalloc_rate);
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
    pp_publish(&tcmalloc_rate, double_from(value));
    return PP_DONE;
}

static uint64_t figure(enum pp_outcome (*get)(const char *, uint64_t *), const char *name) {
    uint64_t value = 0;
    return get(name, &value) == PP_DONE ? value : 0;
}

static void tcmalloc_list_figures(struct pp_text *reply) {
    uint64_t used = figure(tcmalloc_get, "generic.current_allocated_bytes");
    uint64_t released = figure(tcmalloc_get, "tcmalloc.pageheap_unmapped_bytes");
    uint64_t held = figure(tcmalloc_get, "generic.heap_size") - released;
    pp_add_row(reply, "bytes in use", used);
    pp_add_row(reply, "bytes free", held > used ? held - used : 0);
    pp_add_row(reply, "bytes from system", held);
    pp_add_row(reply, "bytes released", released);
    pp_add_row(reply, "bytes in thread caches",
               figure(tcmalloc_get, "tcmalloc.current_total_thread_cache_bytes"));
}

static const char *const tcmalloc_properties[] = {PP_RELEASE_RATE,
                                                  "tcmalloc.max_total_thread_cache_bytes",
                                                  "tcmalloc.aggressive_memory_decommit", NULL};

static const struct pp_allocator tcmalloc = {"tcmalloc",
                                             tcmalloc_properties,
                                             "tcmalloc.aggressive_memory_decommit",
                                             tcmalloc_list_figures,
                                             tcmalloc_release_all,
                                             tcmalloc_get,
                                             tcmalloc_set};

/* ---- jemalloc ---- */

int jemalloc_control(const char *name, void *before, size_t *size, void *after, size_t after_size)
    WEAK("mallctl");

/* Only names that hold a 64-bit number, since some others act when they are so much as read. */
static bool is_jemalloc_number(const char *name) {
    size_t length = pp_length(name);
    size_t ending = sizeof "_decay_ms" - 1;
    return pp_starts_with(name, "stats.") || pp_equal(name, "max_background_threads") ||
           (length > ending && pp_equal(name + length - ending, "_decay_ms"));
}

static enum pp_outcome jemalloc_get(const char *name, uint64_t *value) {
    uint64_t epoch = 1; /* writing it brings the figures up to date */
    size_t size = sizeof *value;
    jemalloc_control("epoch", NULL, NULL, &epoch, sizeof epoch);
    bool is_read = is_jemalloc_number(name) && jemalloc_control(name, value, &size, NULL, 0) == 0;
    return is_read ? PP_DONE : PP_NO_SUCH_PROPERTY;
}

static enum pp_outcome jemalloc_set(const char *name, uint64_t value) {
    int error = is_jemalloc_number(name) ? jemalloc_control(name, NULL, NULL, &value, sizeof value)
                                         : ENOENT;
    return !error ? PP_DONE : error == ENOENT ? PP_NO_SUCH_PROPERTY : PP_REFUSED;
}

static void jemalloc_list_figures(struct pp_text *reply) {
    uint64_t used = figure(jemalloc_get, "stats.allocated");
    uint64_t held = figure(jemalloc_get, "stats.resident");
    pp_add_row(reply, "bytes in use", used);
    pp_add_row(reply, "bytes free", held > used ? held - used : 0);
    pp_add_row(reply, "bytes from system", held);
    pp_add_row(reply, "bytes released", figure(jemalloc_get, "stats.retained"));
}

static void jemalloc_release(void) {
    jemalloc_control("arena.4096.purge", NULL, NULL, NULL, 0); /* 4096 stands for all */
}

static const char *const jemalloc_properties[] = {"arenas.dirty_decay_ms", "arenas.muzzy_decay_ms",
                                                  "arena.0.dirty_decay_ms", NULL};

static const struct pp_allocator jemalloc = {"jemalloc",
                                             jemalloc_properties,
                                             "arena.0.dirty_decay_ms",
                                             jemalloc_list_figures,
                                             jemalloc_release,
                                             jemalloc_get,
                                             jemalloc_set};

/* A library that is merely loaded does not count, where it is known which one malloc is from. */
static bool lies_beside_malloc(void (*function)(void)) {
    struct dl_find_object own;
    struct dl_find_object allocator;
    if (!function || _dl_find_object((void *)function, &own) != 0 ||
        _dl_find_object((void *)pp_real[PP_CALL_malloc], &allocator) != 0)
        return function;
    return own.dlfo_link_map == allocator.dlfo_link_map;
}

const struct pp_allocator *pp_find_allocator(void) {
    if (lies_beside_malloc(tcmalloc_release_all))
        return &tcmalloc;
    if (lies_beside_malloc((void (*)(void))jemalloc_control))
        return &jemalloc;
    return lies_beside_malloc((void (*)(void))glibc_trim) ? &glibc : NULL;
}
