/* Threads as they come and go. Each takes a seat as it starts, or at its first event or sample, and
   vacates it as it ends. */
#ifndef PROFPLUG_RUNTIME_THREADS_H
#define PROFPLUG_RUNTIME_THREADS_H

void pp_start_threads(void);
/* The calling thread will run none of the program's code again. */
void pp_end_thread(void);

/* Stores the calling thread's present name. */
void pp_note_thread_name(void);

#endif
