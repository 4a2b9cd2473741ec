/* Adds to a recording the names of its foreign code, so that it can be read without the binaries.
 */
#ifndef MODEL_STORE_NAMES_H
#define MODEL_STORE_NAMES_H

#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct unnamed_object {
    const char *path, *reason;
    int64_t addresses;
};

struct storing {
    pid_t live_pid; /* a process that has the recording's binaries loaded, or 0 */
    bool syncs;     /* waits for the disk, so that a power cut cannot spoil the file */

    /* The outcome. */
    bool has_writer;
    int64_t added, kept; /* how many addresses got names, and how many already had them */
    struct map unnamed;  /* struct unnamed_object */
};

/* Also trims the unused end that a killed process leaves in its file. Returns NULL, or why it
   failed, in which case the recording is unchanged. */
const char *store_names(const char *path, struct storing *storing);

#endif
