/* Holding the program's other threads still at exit, to read their registers and memory. */
#ifndef PROFPLUG_RUNTIME_STILL_THREADS_H
#define PROFPLUG_RUNTIME_STILL_THREADS_H

#include "lost/lost.h"

/* Stops the other threads, and lists them at *THREADS. Returns PP_SEARCHED, or what was lacking.
   Call pp_release_other_threads in either case. */
enum pp_search pp_hold_other_threads(struct pp_still_thread **threads);
void pp_release_other_threads(void);

#endif
