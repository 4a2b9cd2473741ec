/* The first moment of each thread. */
#ifndef PROFPLUG_RUNTIME_THREAD_STARTS_H
#define PROFPLUG_RUNTIME_THREAD_STARTS_H

/* For the thread that starts the runtime, which was there before it. */
void pp_adopt_first_thread(void);

/* The program may have a thread that the runtime will never meet. */
void pp_note_unseen_thread(void);

#endif
