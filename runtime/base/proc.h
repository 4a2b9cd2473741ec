/* Listing the folders of /proc whose entries are numbers. */
#ifndef PROFPLUG_RUNTIME_PROC_H
#define PROFPLUG_RUNTIME_PROC_H

#include "base/system.h"

struct pp_numbered_entries {
    long folder; /* its descriptor */
    long at, size;
    _Alignas(uint64_t) char buffer[512];
};

/* Returns a negated errno on failure. */
long pp_open_numbered_entries(struct pp_numbered_entries *entries, const char *path);

/* At the end it closes the folder and returns false. */
bool pp_next_numbered_entry(struct pp_numbered_entries *entries, int32_t *number);

/* The id that system calls take for an ENTRY of /proc/self/task, or 0. They differ where /proc is
   that of an outer pid namespace. */
int32_t pp_tid_of_entry(int32_t entry);

/* Fills BUFFER with the start of the file NAME in a thread's folder, and ends it with a NUL. It
   takes a descriptor, so only the runtime's own thread may call it. False if nothing was read. */
bool pp_read_thread_file(int32_t tid, const char *name, char *buffer, size_t size);

#endif
