/* Writes a snapshot on behalf of a process that can no longer write files itself. */
#ifndef READER_SNAPSHOT_H
#define READER_SNAPSHOT_H

#include "reader/recording.h"

/* The first unused name of the form NAME.dumpN.prof, as the runtime would choose it. */
const char *next_snapshot_name(const char *recording);

/* Writes the file atomically, and overwrites nothing but another snapshot. Returns NULL, or why it
   failed. */
const char *write_snapshot(const struct recording_file *file, const char *path, const char *reason);

#endif
