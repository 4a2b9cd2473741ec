/* A snapshot that the command writes, for a process that may no longer write files itself. */
#ifndef READER_SNAPSHOT_H
#define READER_SNAPSHOT_H

#include "reader/recording.h"

/* The first free name of those that the runtime gives to a snapshot beside `recording`. */
const char *next_snapshot_name(const char *recording);

/* The file appears whole or not at all, and replaces only a snapshot. Returns NULL, or why not. */
const char *write_snapshot(const struct recording_file *file, const char *path, const char *reason);

#endif
