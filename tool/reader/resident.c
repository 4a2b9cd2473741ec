#include "reader/resident.h"

#include "base/pool.h"
#include "base/text.h"
#include "reader/tasks.h"

#include <fcntl.h>
#include <profplug/areas.h>
#include <unistd.h>

static int lowest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct pp_mapping *)b)->end, ((const struct pp_mapping *)a)->end);
}

static struct pp_mapping *find_mapping(void *context, uint64_t address) {
    const struct list *mappings = context;
    size_t low = 0, high = mappings->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (((const struct pp_mapping *)mappings->items[middle])->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low < mappings->count ? mappings->items[low] : NULL;
}

static long read_at(long fd, void *buffer, size_t size, uint64_t offset) {
    return pread((int)fd, buffer, size, (off_t)offset);
}

static void measure(struct recorded_memory *memory, pid_t live_tid) {
    int smaps = open(text_format("/proc/%d/smaps", live_tid), O_RDONLY | O_CLOEXEC);
    if (smaps < 0)
        return;
    int pagemap = open(text_format("/proc/%d/pagemap", live_tid), O_RDONLY | O_CLOEXEC);
    struct pp_area_reader reader = {read_at, smaps, pagemap, (uint64_t)sysconf(_SC_PAGESIZE),
                                    .memory = &memory->whole};
    memory->whole.resident = (struct pp_resident){0};
    LIST_EACH (struct pp_mapping, mapping, &memory->mappings)
        mapping->resident = 0;
    memory->whole.is_measured =
        pp_measure_resident(&reader, find_mapping, &memory->mappings, &memory->whole.resident);
    close(smaps);
    if (pagemap >= 0)
        close(pagemap);
}

struct recorded_memory recording_memory(const struct recording *recording) {
    struct recorded_memory memory = {.mappings.pool = recording->pool};
    if (!recording->records[PP_MEMORY].count)
        return memory;
    memory.whole = *(const struct pp_memory *)recording->records[PP_MEMORY].items[0];
    LIST_EACH (const struct pp_mapping, record, &recording->records[PP_MAPPING]) {
        struct pp_mapping *copy = pool_alloc(recording->pool, sizeof *copy);
        *copy = *record;
        if (copy->end > copy->start)
            list_add(&memory.mappings, copy);
    }
    list_sort(&memory.mappings, lowest_first);
    if (recording->live_pid && !memory.whole.is_measured)
        measure(&memory, task_live_thread(recording->live_pid));
    return memory;
}
