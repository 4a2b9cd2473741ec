/* Loading the runtime into a running process, and starting it. */
#ifndef ATTACH_LOAD_H
#define ATTACH_LOAD_H

#include <stdbool.h>
#include <sys/types.h>

struct loading {
    const char *runtime;   /* its path here */
    const char *file_name; /* of its recording, as for out= */
    bool ignores_filter;   /* goes on though the process has a seccomp filter of its own */
};

/* Returns once the process records, or has been told why not. The work is done by a process of its
   own, which finishes the step that it is at whatever becomes of this one. */
bool load_runtime_into(pid_t pid, const struct loading *loading);

#endif
