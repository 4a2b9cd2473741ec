#include "command/command.h"

#include "analysis/slow_calls.h"
#include "base/message.h"
#include "base/text.h"
#include "command/inputs.h"
#include "reader/locate.h"
#include "view/slow_calls.h"
#include "view/slowest.h"

enum { DEFAULT_CALLS = 3, MOST_CALLS = 1000, OPTION_TRACE = 0x100 };

struct options {
    const char *pattern;
    bool wants_trace;
};

static const struct argp_option known_options[] = {
    {"trace", OPTION_TRACE, NULL, 0, "Answer from the trace, even where `slow` could", 0}, {0}};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    bool is_last = state->next == state->argc;
    if (key == OPTION_TRACE) {
        options->wants_trace = true;
        return 0;
    }
    if (key != ARGP_KEY_ARG || options->pattern || state->arg_num || is_last)
        return ARGP_ERR_UNKNOWN;
    if (is_recording(argument) && !is_recording(state->argv[state->next]) &&
        state->argv[state->next][0] != '-')
        fail("name the function first, as in `profplug slowest %s %s`",
             text_for_shell(state->argv[state->next]), text_for_shell(argument));
    if (is_recording(argument))
        return ARGP_ERR_UNKNOWN;
    options->pattern = argument;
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

/* Shows the calls that `slow` kept. Returns false if there are none, and the caller should try the
   trace. */
static bool show_kept_calls(const struct inputs *inputs, const char *pattern) {
    struct report report = inputs_load_report(inputs);
    struct list subjects = ranked_slow_subjects(report.model, pattern ? pattern : "*");
    uint32_t words = 0;
    LIST_EACH (const struct process, process, &report.model->processes)
        words |= process->words;
    if (!subjects.count && (words & PP_WORD_SLOW) && !(pattern && (words & PP_WORD_TRACE)))
        fail("`slow` measured no function or region%s; one that is always inlined or was built "
             "without the plugin has no probes: mark it noinline, or put a PROFPLUG_REGION in it",
             pattern ? text_format(" '%s'", pattern) : "");
    if (!subjects.count && !pattern && !(words & PP_WORD_TRACE))
        fail("no call was timed; build with the plugin, and record with slow:fn=FUNCTION in "
             "PROFPLUG");
    if (subjects.count && inputs->json)
        show_slow_calls_json(&report, pattern ? pattern : "*", &subjects);
    else if (subjects.count)
        show_slow_calls(&report, &subjects);
    return subjects.count;
}

int command_slowest(int argc, char **argv) {
    static const struct argp argp = {
        known_options, parse_option, "[FUNCTION] REC...",
        .doc = "Explain a function's slowest calls: where their time went, what they waited for, "
               "who held or signalled that, and what that thread was doing. Record with "
               "PROFPLUG=slow:fn=FUNCTION, which keeps the slowest calls of a run of any length. "
               "With trace,lock,wall it compares each callee with the median call's.\v"
               "FUNCTION is a name or a glob, with or without its namespaces, or the name of a "
               "region. With `slow` it may be left out.\n\n"
               "Examples:\n"
               "  profplug slowest app.prof\n"
               "  profplug slowest --top 1 DBImpl::Write app.prof"};
    struct options options = {0};
    struct inputs inputs = inputs_parse(&argp, &options, TAKES_DISPLAY, argc, argv);
    const char *pattern = options.pattern;
    if (inputs.rows > MOST_CALLS)
        fail("--top takes a number up to %d", MOST_CALLS);
    if (!options.wants_trace && show_kept_calls(&inputs, pattern))
        return STATUS_FINE;
    if (!pattern)
        fail("name the function first, as in `profplug slowest handle_request %s`",
             text_for_shell(inputs.names.items[0]));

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
