#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

/* Each is called like main, with "profplug NAME" as argv[0], and returns an enum exit_status. */
#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "command/commands.def"

#endif
