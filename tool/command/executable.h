/* What a program's file says about whether it can be recorded. */
#ifndef COMMAND_EXECUTABLE_H
#define COMMAND_EXECUTABLE_H

#include <stdbool.h>

struct obstacle {
    const char *reason;   /* as "it is set-user-ID, ..."; NULL if none is known */
    bool rejects_runtime; /* its loader would complain of the runtime in LD_PRELOAD, or give up */
};

/* Looks through PATH and #! lines as execvp does. */
struct obstacle obstacle_to_recording(const char *program, const char *runtime);

#endif
