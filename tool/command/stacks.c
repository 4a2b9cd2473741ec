#include "command/command.h"

#include "base/message.h"
#include "view/stacks.h"

struct options {
    struct inputs inputs;
    struct display display;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature */
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = &options->inputs;
    state->child_inputs[1] = &options->display;
    return 0;
}

int command_stacks(int argc, char **argv) {
    static const struct argp argp = {
        NULL, parse_option, "PID|REC...",
        "Show where each thread is, or was when the process died, with the locks that it holds "
        "and waits for, and name any deadlock. The process is not stopped.\v"
        "Examples:\n"
        "  profplug stacks 4242\n"
        "  profplug stacks profplug.app.4242.prof",
        .children = displayed_recording_arguments};
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    struct report report = {inputs_load(&options.inputs), options.display.all,
                            .rows = options.display.rows};
    (options.display.json ? show_stacks_json : show_stacks)(&report);
    return STATUS_FINE;
}
