/* Runs one of profplug's commands inside the fuzzer's own process. */
#ifndef FUZZ_COMMAND_H
#define FUZZ_COMMAND_H

#include "command/command.h"

/* LINE has the command's name and arguments, with one space between them. */
void run_command(int (*command)(int argc, char **argv), const char *line);

#endif
