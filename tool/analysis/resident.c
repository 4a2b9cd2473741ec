#include "analysis/resident.h"

#include "base/text.h"

#include <sys/param.h>

static const char *const words[RESIDENT_PARTS][2] = {
    [RESIDENT_HEAP] = {"heap", "live heap"},
    [RESIDENT_ALLOCATOR] = {"allocator", "free inside the allocator, and its overhead"},
    [RESIDENT_MAPPINGS] = {"mappings", "the program's own mappings"},
    [RESIDENT_STACKS] = {"stacks", "stacks"},
    [RESIDENT_VARIABLES] = {"variables", "global variables"},
    [RESIDENT_FILES] = {"files", "code, mapped files and shared memory"},
    [RESIDENT_OWN] = {"profplug", "profplug's own"},
    [RESIDENT_UNEXPLAINED] = {"unexplained", "unexplained"},
};

const char *resident_part_name(enum resident_part part) {
    return words[part][0];
}

const char *resident_part_text(enum resident_part part) {
    return words[part][1];
}

/* The well-known allocator that a path goes through, or NULL. */
static const char *allocator_on(const struct path *path) {
    static const char *const known[][2] = {
        {"je_*", "jemalloc"},        {"_rjem_*", "jemalloc"},    {"*pages_map", "jemalloc"},
        {"tcmalloc::*", "tcmalloc"}, {"TCMalloc_*", "tcmalloc"}, {"_mi_*", "mimalloc"},
        {"mi_*malloc*", "mimalloc"}, {"mi_os_*", "mimalloc"},    {"mi_unix_mmap*", "mimalloc"},
        {"malloc", "malloc"},        {"calloc", "malloc"},       {"realloc", "malloc"}};
    for (; path && path->frame; path = path->parent)
        for (size_t i = 0; i < sizeof known / sizeof *known; i++)
            if (text_matches(path->frame->function->name, known[i][0]))
                return known[i][1];
    return NULL;
}

/* Adds up the program's mappings. Returns the resident bytes of those that an allocator made. */
static int64_t add_mappings(struct resident *resident, const struct memory *memory) {
    int64_t in_pools = 0, largest = 0;
    LIST_EACH (const struct path_mappings, mappings, &memory->mappings.entries) {
        const char *allocator = allocator_on(mappings->path);
        *(allocator || !mappings->path ? &in_pools : &resident->parts[RESIDENT_MAPPINGS]) +=
            mappings->resident;
        resident->allocator_mapped += allocator ? mappings->bytes : 0;
        if (allocator && mappings->bytes > largest) {
            largest = mappings->bytes;
            resident->allocator = allocator;
            resident->allocator_path = mappings->path;
        }
    }
    return in_pools;
}

static int64_t take(int64_t *from, int64_t wanted) {
    int64_t taken = MAX(0, MIN(*from, wanted));
    *from -= taken;
    return taken;
}

/* The most memory that an allocator would plausibly need for the blocks that were recorded. */
static int64_t most_for_seen_blocks(const struct process *process) {
    enum { PER_BLOCK = 32, FIXED = 8 << 20 };
    struct amount total = process_total(process, COUNTER_MEM_TOTAL);
    return whole_number(1.25 * (double)total.value + PER_BLOCK * (double)total.count + FIXED);
}

struct resident resident_of(const struct process *process) {
    const struct memory *memory = &process->memory;
    struct resident resident = {0};
    int64_t *parts = resident.parts;
    int64_t mapped_pools = add_mappings(&resident, memory);
    int64_t pools = mapped_pools + (int64_t)memory->resident.pools;
    int64_t other = (int64_t)memory->resident.other;
    if (!memory->is_measured) {
        parts[RESIDENT_MAPPINGS] = 0;
        return resident;
    }
    /* Blocks that were never touched are live, but not resident. */
    int64_t live = process_total(process, COUNTER_MEM_LIVE).value;
    parts[RESIDENT_HEAP] = take(&other, MIN(live, memory->large_bytes));
    int64_t in_pools = take(&pools, live - parts[RESIDENT_HEAP]);
    parts[RESIDENT_HEAP] += in_pools;
    parts[RESIDENT_HEAP] += take(&other, live - parts[RESIDENT_HEAP]);
    other += take(&pools, memory->break_bytes);
    parts[RESIDENT_ALLOCATOR] = take(&pools, most_for_seen_blocks(process) - in_pools);
    parts[RESIDENT_STACKS] = (int64_t)memory->resident.stacks;
    parts[RESIDENT_VARIABLES] = (int64_t)memory->resident.variables;
    parts[RESIDENT_FILES] = (int64_t)memory->resident.files;
    parts[RESIDENT_OWN] = (int64_t)memory->resident.own;
    parts[RESIDENT_UNEXPLAINED] = pools + other;
    resident.foreign = other + MIN(pools, mapped_pools);
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        resident.total += parts[part];
    return resident;
}

struct resident resident_of_all(const struct model *model) {
    struct resident sum = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        struct resident own = resident_of(process);
        for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
            sum.parts[part] += own.parts[part];
        sum.total += own.total;
    }
    return sum;
}
