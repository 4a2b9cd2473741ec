/* What a process's resident memory is made of. */
#ifndef ANALYSIS_RESIDENT_H
#define ANALYSIS_RESIDENT_H

#include "model/model.h"

enum resident_part {
    RESIDENT_HEAP,
    RESIDENT_ALLOCATOR,
    RESIDENT_MAPPINGS,
    RESIDENT_STACKS,
    RESIDENT_VARIABLES,
    RESIDENT_FILES,
    RESIDENT_OWN,
    RESIDENT_UNEXPLAINED,
    RESIDENT_PARTS,
};

struct resident {
    int64_t parts[RESIDENT_PARTS], total; /* zeros unless the process was measured */
    /* The unexplained bytes outside glibc's pools. Those inside are padding, or blocks from before
       counting began. */
    int64_t foreign;
    /* The well-known allocator linked into the program, and the path at which it mapped most; or
       NULL. */
    const struct path *allocator_path;
    const char *allocator;
    int64_t allocator_mapped;
};

struct resident resident_of(const struct process *process);
/* Only the parts and the total, over all processes. */
struct resident resident_of_all(const struct model *model);

/* As a member of JSON, and in words. */
const char *resident_part_name(enum resident_part part);
const char *resident_part_text(enum resident_part part);

#endif
