/* Runs a program as a child, in such a way that the caller seems to be that program. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

/* Starts the command, passes signals on to it until it ends, and returns its wait status. */
int child_run(char **command, pid_t *pid);
/* If a signal killed the child, kills this process with the same one. Otherwise returns the child's
   exit status. */
int child_pass_on_status(int status);

#endif
