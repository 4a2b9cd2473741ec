/* mem:lost: the search, at exit, for blocks that nothing points to. */
#ifndef PROFPLUG_RUNTIME_LOST_LOST_H
#define PROFPLUG_RUNTIME_LOST_LOST_H

#include "paths/walk.h"

/* A thread that stands still. */
struct pp_still_thread {
    const struct pp_thread_start *start;
    uintptr_t sp; /* nothing below it is in use */
    const void *registers;
    size_t registers_size;
    struct pp_still_thread *next;
};

/* Charges MEM_LOST. THREADS are all of the program's, and the table of blocks is locked. */
enum pp_search pp_charge_lost_blocks(const struct pp_still_thread *threads);

struct pp_lost_totals {
    uint64_t bytes, paths;
};
struct pp_lost_totals pp_lost_totals(void);

#endif
