/* The subcommands, as commands.def lists them. */
#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

#include "base/list.h"

/* Each is called like main, with "profplug NAME" as argv[0], and returns an enum exit_status. */
#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "command/commands.def"

/* Runs `profplug report` on a list of paths. */
int report_on(struct list paths);

#endif
