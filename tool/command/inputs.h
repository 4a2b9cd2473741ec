/* What the commands that read recordings have in common on their command lines. */
#ifndef COMMAND_INPUTS_H
#define COMMAND_INPUTS_H

#include "reader/locate.h"
#include "timeline/timeline.h"
#include "view/report.h"

#include <argp.h>

struct inputs {
    struct list names; /* at least one */
    struct selection selection;
    struct time_window window;
    bool all, json, shows_stdlib;
    size_t rows;     /* from --top, or 0 for the command's own choice */
    unsigned search; /* enum search */
};

/* The shared options that a command can ask for. Every command also gets --process and
   --children. */
enum shared_options {
    TAKES_DISPLAY = 1, /* --all, --top, --json and --color */
    TAKES_THREAD = 2,
    TAKES_WINDOW = 4, /* --from and --to */
    TAKES_STDLIB = 8,
};

/* Parses a command line. The command's own parser, if it has one, gets `own_input` and sees each
   argument first. The arguments that it declines name recordings. */
struct inputs inputs_parse(const struct argp *own, void *own_input, unsigned shared_options,
                           int argc, char **argv);

bool inputs_have_window(const struct inputs *inputs);

/* Each ends the command if it cannot. */
const struct model *inputs_load_model(const struct inputs *inputs);
struct report inputs_load_report(const struct inputs *inputs);
struct timeline *inputs_load_timeline(const struct inputs *inputs);

#endif
