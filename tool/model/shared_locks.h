/* Blame for process-shared locks. A holder cannot measure how long another process waits, but it
   can see that someone sleeps on its lock. So the waiting that a process's own holders do not
   explain is divided among the other processes' holds that ended with a sleeper, in proportion to
   their length. */
#ifndef MODEL_SHARED_LOCKS_H
#define MODEL_SHARED_LOCKS_H

#include "model/merge.h"

void note_shared_locks(struct merge *merge);

/* Call this once every process is in the model. */
void blame_other_processes(struct model *model);

/* Processes may map one lock at different addresses, but always at the same place in a page. */
static inline bool may_be_same_lock(uint64_t address, uint64_t other) {
    enum { SMALLEST_PAGE = 4096 };
    return (address - other) % SMALLEST_PAGE == 0;
}

/* Whether they ran on one host at the same time. */
bool ran_together(const struct process *process, const struct process *other);

#endif
