/* Runs a program in this process's stead. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

/* Passes signals on to it until it ends, and returns its wait status. */
int child_run(char **command, pid_t *pid);
/* Dies of the signal that killed it, or else returns its exit status. */
int child_pass_on_status(int status);

#endif
