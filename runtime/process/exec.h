#ifndef PROFPLUG_RUNTIME_EXEC_H
#define PROFPLUG_RUNTIME_EXEC_H

#include "code/wrappers.h"

/* Makes a call that, unless it fails, replaces the program by the one whose path is PROGRAM, or
   0. */
long pp_pass_on_exec(const struct pp_call *call, long program);

#endif
