/* A copy of the recording, taken while the program runs on. */
#ifndef PROFPLUG_RUNTIME_SNAPSHOT_H
#define PROFPLUG_RUNTIME_SNAPSHOT_H

/* The file appears whole or not at all. Returns 0 or a negated errno: -EEXIST if something other
   than a snapshot has the name. */
long pp_write_snapshot(const char *path, const char *reason);

/* Leaves alone whatever is not a snapshot. */
void pp_remove_snapshot(const char *path);

#endif
