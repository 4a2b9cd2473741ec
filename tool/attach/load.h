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

/* Returns true once the process is recording, or false after printing why it cannot. A detached
   child does the work, so that killing this command never leaves a thread half changed. */
bool load_runtime_into(pid_t pid, const struct loading *loading);

#endif
