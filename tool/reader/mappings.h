/* The files that a running process has mapped shared and writable. */
#ifndef READER_MAPPINGS_H
#define READER_MAPPINGS_H

#include "base/list.h"

#include <stdbool.h>
#include <sys/types.h>

struct mapping {
    const char *path;
    ino_t inode;
};

/* Adds to a list of struct mapping. Returns an errno. */
int read_mappings(pid_t pid, struct list *mappings);
bool process_maps_inode(pid_t pid, ino_t inode);

#endif
