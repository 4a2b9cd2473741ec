/* The files that a running process has mapped shared and writable. */
#ifndef READER_MAPPINGS_H
#define READER_MAPPINGS_H

#include "base/list.h"

#include <stdbool.h>
#include <sys/types.h>

struct mapping {
    const char *path; /* as the process sees it, in its own mount namespace */
    const char *link; /* in /proc/PID/map_files */
    dev_t device;     /* not always what stat gives, as on overlayfs and btrfs */
    ino_t inode;
};

/* Adds to a list of struct mapping. `live_tid` is from task_live_thread. Returns an errno. */
int read_mappings(pid_t live_tid, struct list *mappings);

/* A path by which this command can reach the file, or NULL. */
const char *reach_mapped_file(pid_t live_tid, const struct mapping *mapping);

#endif
