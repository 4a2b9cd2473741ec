#include "control/allocator.h"
#include "control/reply.h"

#include <errno.h>

int jemalloc_control(const char *name, void *before, size_t *size, void *after, size_t after_size)
    PP_WEAK("mallctl");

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
    uint64_t used = pp_figure(jemalloc_get, "stats.allocated");
    uint64_t held = pp_figure(jemalloc_get, "stats.resident");
    pp_add_row(reply, "bytes in use", used);
    pp_add_row(reply, "bytes free", held > used ? held - used : 0);
    pp_add_row(reply, "bytes from system", held);
    pp_add_row(reply, "bytes released", pp_figure(jemalloc_get, "stats.retained"));
}

static void jemalloc_release(void) {
    jemalloc_control("arena.4096.purge", NULL, NULL, NULL, 0); /* 4096 stands for all */
}

static const char *const jemalloc_properties[] = {"arenas.dirty_decay_ms", "arenas.muzzy_decay_ms",
                                                  "arena.0.dirty_decay_ms", NULL};

const struct pp_allocator pp_jemalloc = {
    .name = "jemalloc",
    .landmark = (void (*)(void))jemalloc_control,
    .properties = jemalloc_properties,
    .instead_of_release_rate = "arena.0.dirty_decay_ms",
    .list_figures = jemalloc_list_figures,
    .release = jemalloc_release,
    .get = jemalloc_get,
    .set = jemalloc_set,
};
