#include "command/command.h"

#include "base/message.h"
#include "command/inputs.h"
#include "view/events.h"

enum { OPTION_JSON = 0x100 };

struct options {
    bool summary, json;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    (void)argument;
    if (key == 's')
        options->summary = true;
    else if (key == OPTION_JSON)
        options->json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int command_events(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"summary", 's', NULL, 0, "Only count each thread's events and losses", 0},
        {"json", OPTION_JSON, NULL, 0, "Print JSON, one line for each event", 0},
        {0}};
    static const struct argp argp = {
        known, parse_option, "REC...",
        .doc =
            "List the events of a run recorded with PROFPLUG=trace, all threads and processes in "
            "order of time.\v"
            "Examples:\n"
            "  profplug events app.prof | less\n"
            "  profplug events --thread 'worker*' --from 2s --to 2.1s app.prof"};
    struct options options = {0};
    struct inputs inputs = inputs_parse(&argp, &options, TAKES_THREAD | TAKES_WINDOW, argc, argv);
    if (options.summary && inputs_have_window(&inputs))
        fail("--summary covers the whole trace, and takes no --from or --to");

    struct timeline *timeline = inputs_load_timeline(&inputs);
    if (options.summary)
        show_event_summary(timeline, options.json);
    else
        (options.json ? show_events_json : show_events)(timeline, inputs.window);
    return STATUS_FINE;
}
