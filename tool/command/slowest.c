#include "command/command.h"

#include "base/message.h"
#include "reader/locate.h"
#include "view/slowest.h"

enum { DEFAULT_CALLS = 3, MOST_CALLS = 1000 };

struct options {
    struct inputs inputs;
    struct display display;
    const char *pattern;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature */
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &options->inputs;
        state->child_inputs[1] = &options->display;
    } else if (key == ARGP_KEY_ARG && !options->pattern) {
        options->pattern = argument;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const char *why_none(const struct timeline *timeline) {
    uint32_t words = 0;
    uint64_t lost = 0;
    LIST_EACH (const struct traced_process, process, &timeline->processes)
        words |= process->process->words;
    LIST_EACH (const struct traced_thread, thread, &timeline->threads)
        lost |= thread->overwritten | thread->dropped;
    if (!(words & PP_WORD_TRACE_CALLS))
        return "trace:nocalls records regions, but no calls";
    return lost ? "it may have been inlined, or be among the lost events, which trace:stream keeps"
                : "if it ran, it was inlined or built without the plugin: mark it noinline, or put "
                  "a PROFPLUG_REGION in it";
}

int command_slowest(int argc, char **argv) {
    static const struct argp argp = {
        NULL, parse_option, "FUNCTION REC...",
        "Explain a function's slowest calls against its median call: which callees took the time, "
        "what it waited for, who held or signalled that, and what that thread was doing. Record "
        "with PROFPLUG=trace,lock.\v"
        "FUNCTION is a name or a glob, with or without its namespaces, or the name of a region.\n\n"
        "Examples:\n"
        "  profplug slowest handle_request app.prof\n"
        "  profplug slowest --top 1 DBImpl::Write app.prof",
        .children = displayed_recording_arguments};
    struct options options = {.display.rows = DEFAULT_CALLS};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (!options.display.rows || options.display.rows > MOST_CALLS)
        fail("--top takes a number from 1 to %d", MOST_CALLS);

    struct list files = locate_recordings(&options.inputs.names);
    struct timeline *timeline = timeline_load(&files, &options.inputs.selection);
    struct slowest slowest = slowest_find(timeline, options.pattern, options.display.rows);
    if (!slowest.calls.count)
        fail("the trace has no function or region '%s'; %s", options.pattern, why_none(timeline));
    if (options.display.json)
        show_slowest_json(&slowest);
    else
        show_slowest(&slowest, options.display.all);
    return STATUS_FINE;
}
