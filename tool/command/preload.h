/* Getting the runtime into a program that `run` starts. */
#ifndef COMMAND_PRELOAD_H
#define COMMAND_PRELOAD_H

#include <stdbool.h>

/* Sets the environment so that `program` and those that it starts load the runtime. Returns false,
   having said why, if the program itself cannot. */
bool preload_runtime(const char *program);

#endif
