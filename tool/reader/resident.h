/* What a process has in memory: as /proc shows it now, or as the runtime found it at exit. */
#ifndef READER_RESIDENT_H
#define READER_RESIDENT_H

#include "reader/recording.h"

struct recorded_memory {
    struct pp_memory whole; /* zeros if the recording has none */
    struct list mappings;   /* struct pp_mapping: copies, by address */
};

struct recorded_memory recording_memory(const struct recording *recording);

#endif
