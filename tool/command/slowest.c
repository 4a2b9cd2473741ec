#include "command/command.h"

#include "base/message.h"
#include "base/text.h"
#include "command/inputs.h"
#include "reader/locate.h"
#include "view/slowest.h"

enum { DEFAULT_CALLS = 3, MOST_CALLS = 1000 };

static error_t parse_pattern(int key, char *argument, struct argp_state *state) {
    const char **pattern = state->input;
    if (key != ARGP_KEY_ARG || *pattern)
        return ARGP_ERR_UNKNOWN;
    if (is_recording(argument))
        fail("name the function first, as in `profplug slowest handle_request %s`",
             text_for_shell(argument));
    *pattern = argument;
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
    static const struct argp argp = {NULL, parse_pattern, "FUNCTION REC...",
                                     .doc = "Explain a function's slowest calls against its median "
                                            "call: which callees took the time, "
                                            "what it waited for, who held or signalled that, and "
                                            "what that thread was doing. Record "
                                            "with PROFPLUG=trace,lock.\v"
                                            "FUNCTION is a name or a glob, with or without its "
                                            "namespaces, or the name of a region.\n\n"
                                            "Examples:\n"
                                            "  profplug slowest handle_request app.prof\n"
                                            "  profplug slowest --top 1 DBImpl::Write app.prof"};
    const char *pattern = NULL;
    struct inputs inputs = inputs_parse(&argp, &pattern, TAKES_DISPLAY, argc, argv);
    if (inputs.rows > MOST_CALLS)
        fail("--top takes a number up to %d", MOST_CALLS);

    struct timeline *timeline = inputs_load_timeline(&inputs);
    struct slowest slowest =
        slowest_find(timeline, pattern, inputs.rows ? inputs.rows : DEFAULT_CALLS);
    if (!slowest.calls.count && !slowest.throttled_count)
        fail("the trace has no function or region '%s'; %s", pattern, why_none(timeline));
    if (inputs.json)
        show_slowest_json(&slowest);
    else
        show_slowest(&slowest, inputs.all);
    return STATUS_FINE;
}
