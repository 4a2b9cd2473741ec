/* The first moment of each thread. */
#ifndef PROFPLUG_RUNTIME_THREAD_STARTS_H
#define PROFPLUG_RUNTIME_THREAD_STARTS_H

/* For the thread that starts the runtime, which was there before it. */
void pp_adopt_first_thread(void);

#endif
