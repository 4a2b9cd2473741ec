/* New processes: a forked child gets its own recording, and a vfork child records nothing. */
#ifndef PROFPLUG_RUNTIME_FORK_H
#define PROFPLUG_RUNTIME_FORK_H

void pp_watch_forks(void);

/* The id that the calling thread had in the parent, which the mutexes that it held still show; or
 * 0. */
int pp_tid_before_fork(void);

#endif
