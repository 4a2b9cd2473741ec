/* New processes: a forked child gets its own recording, and a vfork child records nothing. */
#ifndef PROFPLUG_RUNTIME_FORK_H
#define PROFPLUG_RUNTIME_FORK_H

void pp_watch_forks(void);

/* Around a fork that libc does not prepare for. The second returns CHILD, the fork's result. */
void pp_before_fork(void);
long pp_after_bare_fork(long child);

/* A fork handler that is older than the runtime's may start a thread in the child, or load or
   unload a module. This gives the child its own recording first, and leaves the runtime's handler
   nothing to do. */
void pp_catch_up_with_fork(void);

#endif
