#include "analysis/heap.h"

#include "base/text.h"

#include <sys/param.h>

const char *heap_verdict_name(enum heap_verdict verdict) {
    static const char *const names[] = {[HEAP_SYSTEM] = "system",
                                        [HEAP_IN_USE] = "in use",
                                        [HEAP_RISING] = "rising",
                                        [HEAP_LOST] = "lost"};
    return names[verdict];
}

/* ---- What the system's libraries keep ---- */

static bool is_in(const struct frame *frame, const char *library) {
    return frame->module && text_matches(frame->module->path, library);
}

static bool is_in_loader(const struct frame *frame) {
    return is_in(frame, "*/ld-linux*");
}

/* What these functions allocate belongs to the library. The program need not free it, unlike the
   result of strdup, fopen or operator new. */
static bool keeps_for_itself(const struct frame *frame) {
    static const char *const names[] = {
        "*_IO_*doallocate", "*_IO_*doallocbuf", "*setlocale",   "*tzset*",       "*localtime*",
        "*gmtime*",         "*mktime",          "*gettext",     "*strerror*",    "*atexit*",
        "*register_atfork", "*nss_*",           "*getpw[nue]*", "*getgr[nge]*",  "*gethostby*",
        "*resolv_co*",      "*res_*init",       "*syslog*",     "*setenv",       "*putenv",
        "*pthread_*",       "*dlerror*",        "*gconv_load*", "*gconv_*conf*", "std::ios_base::*",
        "std::locale::*"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_matches(frame->function->name, names[i]))
            return true;
    return is_in_loader(frame);
}

static bool is_kept_by_system(const struct path *path) {
    const struct frame *outermost = NULL;
    for (; path->frame && (path->frame->flags & FRAME_FOREIGN); path = path->parent) {
        if (!is_in(path->frame, "*/libc.so*") && !is_in(path->frame, "*/libstdc++.so*") &&
            !is_in(path->frame, "*/libgcc_s.so*") && !is_in_loader(path->frame))
            return false;
        outermost = path->frame;
        if (keeps_for_itself(outermost))
            return true;
    }
    return outermost && !path->frame; /* none of the program's code asked for it */
}

/* ---- Rising ---- */

enum { QUARTERS = 4, FEWEST_MOMENTS = 2 * QUARTERS, SMALLEST_RISE = 16 << 10 };

/* If the program has been idle for only the last third of the run or less, that part is ignored. */
static size_t relevant_moments(const struct memory *memory) {
    return 3 * memory->busy_moments >= 2 * memory->moment_count ? memory->busy_moments
                                                                : memory->moment_count;
}

/* Returns how much the level rose over the run if it looks like a leak, or else 0. A leak raises
   the minimum in every quarter of the run, until that exceeds the first quarter's maximum. A
   garbage-collected heap, which swings, and a cache, which levels off, do not. */
static int64_t rise_of(const struct process *process, const int64_t *levels) {
    size_t end = relevant_moments(&process->memory);
    if (end < FEWEST_MOMENTS)
        return 0;
    int64_t floors[QUARTERS], first_ceiling = 0;
    for (size_t quarter = 0; quarter < QUARTERS; quarter++) {
        floors[quarter] = INT64_MAX;
        for (size_t i = end * quarter / QUARTERS; i < end * (quarter + 1) / QUARTERS; i++) {
            floors[quarter] = MIN(floors[quarter], MAX(0, levels[i]));
            first_ceiling = quarter ? first_ceiling : MAX(first_ceiling, levels[i]);
        }
    }
    /* The first quarter has start-up in it, so the rise is measured from the second. */
    int64_t climb = floors[3] - floors[1], last = levels[process->memory.moment_count - 1];
    bool is_steady = floors[1] > floors[0] && floors[2] - floors[1] > climb / 8 &&
                     floors[3] - floors[2] > climb / 4 && last > floors[3] &&
                     last - floors[3] > climb / 8;
    bool is_large = climb >= SMALLEST_RISE / 2 && climb >= floors[3] / 50;
    return is_steady && is_large && floors[3] > first_ceiling ? last - MAX(0, levels[0]) : 0;
}

/* ---- Sites ---- */

struct site_key {
    const struct function *function;
    const char *file, *library;
    uint64_t line, is_system;
};

struct site_entry {
    struct site_key key;
    struct heap_site site;
};

static struct site_entry wanted_for(const struct path *path) {
    struct place place = place_of(path);
    bool is_system = is_kept_by_system(path);
    return (struct site_entry){{place.function, place.file, place.library, place.line, is_system},
                               {place, .verdict = is_system ? HEAP_SYSTEM : HEAP_IN_USE}};
}

static void add_path(struct map *sites, const struct model *model, const struct path *path) {
    struct amount live = path_amount(path, model_counter(model, COUNTER_MEM_LIVE));
    if (!live.value)
        return;
    struct site_entry wanted = wanted_for(path);
    struct heap_site *site = &((struct site_entry *)MAP_INTERN(sites, &wanted, site))->site;
    site->place.value += live.value;
    site->place.count += live.count;
    site->lost += path_amount(path, model_counter(model, COUNTER_MEM_LOST)).value;
    site->verdict = site->lost ? HEAP_LOST : site->verdict;
    if (live.value > site->place.path_value) {
        site->place.path = wanted.site.place.path;
        site->place.stack = wanted.site.place.stack;
        site->place.path_value = live.value;
    }
}

/* One site's paths in one process. */
struct site_history {
    struct heap_site *site;
    int64_t levels[HEAP_MOMENTS];
    const struct path *steepest;
    int64_t steepest_rise, rise_of_paths;
};

static void add_history(struct map *sums, const struct map *sites, const struct process *process,
                        const struct heap_history *history) {
    struct site_entry wanted = wanted_for(history->path);
    struct site_entry *site_entry = MAP_FIND(sites, &wanted, site);
    if (!site_entry)
        return;
    struct site_history *sum =
        MAP_INTERN(sums, &(struct site_history){.site = &site_entry->site}, levels);
    for (size_t i = 0; i < HEAP_MOMENTS; i++)
        sum->levels[i] += history->levels[i];
    int64_t rise = rise_of(process, history->levels);
    sum->rise_of_paths += rise;
    if (rise > sum->steepest_rise) {
        sum->steepest = history->path;
        sum->steepest_rise = rise;
    }
}

static int64_t last_level(const struct process *process, const int64_t *levels) {
    return process ? levels[process->memory.moment_count - 1] : 0;
}

/* A line such as xmalloc's has many callers, and the one that leaks may be small beside the others.
   So the rise of single paths counts too. */
static void set_verdict(const struct site_history *sum, const struct process *process) {
    struct heap_site *site = sum->site;
    int64_t level = last_level(process, sum->levels), rise = rise_of(process, sum->levels);
    if (!rise && sum->rise_of_paths >= level / 10)
        rise = sum->rise_of_paths;
    if (rise < site->rise ||
        (rise == site->rise && level <= last_level(site->process, site->levels)))
        return;
    site->process = process;
    site->levels = sum->levels;
    if (!rise)
        return;
    site->verdict = MAX(site->verdict, HEAP_RISING);
    site->rise = rise;
    site->rise_ns = process->duration_ns - process->memory.history_start_ns;
    if (sum->steepest) {
        site->place.path = place_of(sum->steepest).path;
        site->place.stack = place_of(sum->steepest).stack;
    }
}

static int most_suspect_first(const void *left, const void *right) {
    const struct heap_site *a = left, *b = right;
    if (a->verdict != b->verdict)
        return LARGER_FIRST(a->verdict, b->verdict);
    return a->lost != b->lost ? LARGER_FIRST(a->lost, b->lost)
                              : LARGER_FIRST(a->place.value, b->place.value);
}

struct list heap_sites(const struct model *model) {
    struct map sites = {0};
    LIST_EACH (const struct path, path, &model->paths.entries)
        add_path(&sites, model, path);
    LIST_EACH (const struct process, process, &model->processes) {
        struct map sums = {0};
        LIST_EACH (const struct heap_history, history, &process->memory.histories.entries)
            add_history(&sums, &sites, process, history);
        LIST_EACH (const struct site_history, sum, &sums.entries)
            set_verdict(sum, process);
    }
    struct list ranked = {0};
    LIST_EACH (struct site_entry, site_entry, &sites.entries)
        list_add(&ranked, &site_entry->site);
    list_sort(&ranked, most_suspect_first);
    return ranked;
}
