/* Calls after which the process may be unable to lengthen its recording: it changes user or root,
   or enters a sandbox. Each is preceded by reserving room. Others take a means of recording away.
 */
#ifndef PROFPLUG_RUNTIME_CONFINEMENT_H
#define PROFPLUG_RUNTIME_CONFINEMENT_H

/* Comes before any wrapped call that makes this system call. */
void pp_before_confinement(long number, const long arguments[]);

/* Comes after it, and returns RESULT. */
long pp_after_confinement(long number, const long arguments[], long result);

#endif
