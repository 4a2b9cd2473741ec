/* The live heap, grouped by the line that allocated it, with how likely each is to be a leak. */
#ifndef ANALYSIS_HEAP_H
#define ANALYSIS_HEAP_H

#include "analysis/places.h"

/* From least to most suspect. */
enum heap_verdict {
    HEAP_SYSTEM, /* libc, libstdc++ or the loader keeps it for itself */
    HEAP_IN_USE,
    HEAP_RISING, /* it piled up over the run */
    HEAP_LOST,   /* some of it is in MEM_LOST */
};

struct heap_site {
    struct place place; /* its value and count are those of MEM_LIVE */
    enum heap_verdict verdict;
    int64_t lost;
    /* The process in which it rose most, or else in which it is largest, and its levels there. Both
       may be NULL. */
    const struct process *process;
    const int64_t *levels;
    int64_t rise, rise_ns; /* 0 unless it keeps rising */
};

/* A list of struct heap_site, most suspect first. */
struct list heap_sites(const struct model *model);

const char *heap_verdict_name(enum heap_verdict verdict);

#endif
