/* Calls by which the process restricts itself. After a change of user or root, or in a sandbox, it
   may be unable to lengthen its recording, so room is reserved first. A few other calls take away
   the clock or the samples. */
#ifndef PROFPLUG_RUNTIME_CONFINEMENT_H
#define PROFPLUG_RUNTIME_CONFINEMENT_H

/* Comes before any wrapped call that makes this system call. */
void pp_before_confinement(long number, const long arguments[]);

/* Comes after it, and returns RESULT. */
long pp_after_confinement(long number, const long arguments[], long result);

#endif
