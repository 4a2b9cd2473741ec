/* The runtime's one thread, which samples CPU time, answers `profplug ctl` and writes dumps. It
   takes no signal, holds none of the program's descriptors, and does not keep the process alive. */
#ifndef PROFPLUG_RUNTIME_SERVICE_THREAD_H
#define PROFPLUG_RUNTIME_SERVICE_THREAD_H

#include <stdbool.h>

/* Starts it if there is work for it, or has it look at its settings again. In the child of a fork
   that libc did not prepare for, libc cannot start a thread, so there is no `profplug ctl`. */
void pp_call_service(bool libc_is_usable);

/* Between these there is no such thread. They nest. */
void pp_park_service(void);
void pp_unpark_service(void);

/* Whether libc knows of it, and so changes its credentials along with the program's. */
bool pp_service_follows_libc(void);

#endif
