/* The text commands behind `profplug ctl` and the public header. */
#ifndef PROFPLUG_RUNTIME_COMMANDS_H
#define PROFPLUG_RUNTIME_COMMANDS_H

#include <stddef.h>

/* Runs COMMAND, whose words are split by spaces; a backslash makes the next byte plain. Returns 0
   when done, else -1. REPLY, which may be null, gets the answer or the reason, cut to fit. Any
   thread may call it, but no signal handler. It keeps errno. */
int pp_run_command(const char *command, char *reply, size_t reply_size);

#endif
