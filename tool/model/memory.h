/* A process's memory, beyond what its counters say. */
#ifndef MODEL_MEMORY_H
#define MODEL_MEMORY_H

#include "base/map.h"
#include "model/paths.h"

#include <profplug/format.h>

enum { HEAP_MOMENTS = PP_HEAP_HISTORY_SLOTS + 1 };

/* MEM_LIVE at the end of each slot of time, and then at the end of the recording. */
struct heap_history {
    const struct path *path; /* NULL for the whole heap */
    int64_t levels[HEAP_MOMENTS];
};

struct path_mappings {
    const struct path *path; /* NULL for the mappings that malloc itself made */
    int64_t bytes, resident;
};

struct lost_blocks {
    const struct path *path;
    int64_t count, bytes;
};

struct memory {
    enum pp_search search;
    struct list lost; /* struct lost_blocks */
    bool is_partial;  /* some of the heap was never counted, as in a forked child */
    int64_t large_bytes, break_bytes;

    /* Neither a killed process nor a snapshot is measured. */
    bool is_measured;
    struct pp_resident resident;
    struct map mappings; /* struct path_mappings */

    int64_t history_start_ns; /* into the run: when the heap last began to be counted */
    int64_t slot_ns;
    size_t moment_count; /* 0 if there is no history */
    size_t busy_moments; /* the heap stood still after this many moments */
    struct heap_history whole;
    struct map histories; /* struct heap_history */
};

#endif
