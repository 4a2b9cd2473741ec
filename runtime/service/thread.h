/* The runtime's one thread, which answers `profplug ctl`, writes automatic dumps and observes
   blocked threads for `wall`. It is an ordinary thread that takes no signal and holds none of the
   program's descriptors. */
#ifndef PROFPLUG_RUNTIME_SERVICE_THREAD_H
#define PROFPLUG_RUNTIME_SERVICE_THREAD_H

#include <stdbool.h>

/* Call it for each new recording, from the process's one known thread. After a raw fork, libc
   cannot start a thread, so such a child has no control and no automatic dumps. */
void pp_begin_service(bool libc_is_usable);

/* Starts it if there is work for it, or has it look at its settings again. */
void pp_call_service(void);

/* The first ends the thread, and the second starts it again. They nest. */
void pp_park_service(void);
void pp_unpark_service(void);

/* Call it while the thread is parked, before FILTER is installed. If the thread could not run under
   FILTER, it is never started again. */
struct pp_filter;
void pp_fit_service_to(const struct pp_filter *filter);

/* CHANGE is 1 before the program starts a thread, and -1 when that fails or the thread ends. */
void pp_count_live_threads(int change);

/* Counts the calling thread, which is older than the runtime, among those that keep it running. */
void pp_keep_service_for_thread(void);

#endif
