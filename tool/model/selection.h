/* Which processes and threads of the recordings to take. */
#ifndef MODEL_SELECTION_H
#define MODEL_SELECTION_H

#include "model/process.h"

/* All zeros takes everything. */
struct selection {
    /* Globs, or NULL. */
    const char *process; /* for the pid, the program, the host or "rankN" */
    const char *thread;  /* for the tid or the name */

    bool unwinds_threads; /* also unwind a running process's blocked threads */
};

bool selects_process(const struct selection *selection, const struct process *process);
bool selects_thread(const struct selection *selection, const char *name, int32_t tid);

#endif
