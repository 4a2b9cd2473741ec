#include "command/command.h"

#include "base/message.h"
#include "reader/locate.h"
#include "view/events.h"

enum { OPTION_FROM = 0x100, OPTION_TO, OPTION_THREAD, OPTION_JSON };

struct options {
    struct inputs inputs;
    struct time_window window;
    bool summary, json;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->inputs;
        return 0;
    case OPTION_FROM:
        options->window.from_ns = option_value("--from", argument, UNIT_NANOSECONDS);
        return 0;
    case OPTION_TO:
        options->window.to_ns = option_value("--to", argument, UNIT_NANOSECONDS);
        return 0;
    case OPTION_THREAD:
        options->inputs.selection.thread = argument;
        return 0;
    case 's':
        options->summary = true;
        return 0;
    case OPTION_JSON:
        options->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int command_events(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"summary", 's', NULL, 0, "Only count each thread's events and losses", 0},
        {"from", OPTION_FROM, "TIME", 0, "Start this long into the run, as in 1.5s", 0},
        {"to", OPTION_TO, "TIME", 0, "End this long into the run", 0},
        {"thread", OPTION_THREAD, "GLOB", 0, "Take only the threads with this id or name", 0},
        {"json", OPTION_JSON, NULL, 0, "Print JSON, one line for each event", 0},
        {0}};
    static const struct argp argp = {
        known, parse_option, "REC...",
        "List the events of a run recorded with PROFPLUG=trace, all threads and processes in "
        "order of time.\v"
        "Examples:\n"
        "  profplug events app.prof | less\n"
        "  profplug events --thread 'worker*' --from 2s --to 2.1s app.prof",
        .children = selected_recording_arguments};
    struct options options = {.window.to_ns = INT64_MAX};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (options.window.from_ns > options.window.to_ns)
        fail("--from is later than --to");
    if (options.summary && (options.window.from_ns || options.window.to_ns != INT64_MAX))
        fail("--summary covers the whole trace, and takes no --from or --to");

    struct list files = locate_recordings(&options.inputs.names);
    struct timeline *timeline = timeline_load(&files, &options.inputs.selection);
    if (options.summary)
        show_event_summary(timeline, options.json);
    else
        (options.json ? show_events_json : show_events)(timeline, options.window);
    return STATUS_FINE;
}
