/* dl_iterate_phdr takes a lock that libc does not free in a forked child. A program may fork at
   any moment, so the runtime must not be holding that lock in another thread then. */
#ifndef PROFPLUG_RUNTIME_LOADER_LOCK_H
#define PROFPLUG_RUNTIME_LOADER_LOCK_H

#include "base/system.h"

/* Other threads' forks wait between these two. They nest. */
void pp_hold_forks(void);
void pp_release_forks(void);

/* Calls WORK between forks, and while the loader can unmap nothing. */
void pp_hold_loader_for(void (*work)(void));

/* Around a fork, in the parent. Neither side waits for the other for more than about a second. */
void pp_announce_fork(void);
void pp_end_announced_fork(void);
/* In the child, where the other threads do not exist. */
void pp_forget_announced_forks(void);

#endif
