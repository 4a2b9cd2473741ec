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
    int64_t added, kept; /* addresses that now have names, and those that had them before */
    struct map unnamed;  /* struct unnamed_object */
};

/* Also gives back the room that a killed process had not yet used. Returns NULL, or why it failed,
   in which case the recording is as it was. */
const char *store_names(const char *path, struct storing *storing);

#endif
