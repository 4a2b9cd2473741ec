#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

#include "model/model.h"

#include <argp.h>

/* Each is called like main, with "profplug NAME" as argv[0], and returns an enum exit_status. */
#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "command/commands.def"

/* The recordings that a command line names. */
struct inputs {
    struct list names;
    struct selection selection;
};

/* Children for a command's argp, which sets child_inputs[0] to its struct inputs at ARGP_KEY_INIT.
   The first takes the arguments left over, and insists on one. The second adds --process. */
extern const struct argp_child recording_arguments[];
extern const struct argp_child selected_recording_arguments[];

/* How much to show, and how. */
struct display {
    bool all, json;
    size_t rows;
};

/* As selected_recording_arguments, with a struct display in child_inputs[1]. */
extern const struct argp_child displayed_recording_arguments[];

struct model *inputs_load(const struct inputs *inputs);

/* The value of an option, as parse_value reads it. Ends the command if it is none. */
int64_t option_value(const char *option, const char *text, enum unit unit);
/* Its place among `choices`, which end with NULL. */
unsigned option_choice(const char *option, const char *text, const char *const *choices);

/* An argument that must be a process id. */
pid_t option_pid(const char *text);

/* The absolute path of a file in the lib folder beside this program's. */
const char *installed_library(const char *name);

#endif
