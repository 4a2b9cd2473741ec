#include "command/command.h"

#include "analysis/counters.h"
#include "base/message.h"
#include "command/inputs.h"
#include "command/output.h"
#include "export/html.h"
#include "view/diff.h"

enum { OPTION_HTML = 0x100 };

struct options {
    const char *counter, *output;
    bool html;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'c')
        options->counter = argument;
    else if (key == 'o')
        options->output = output_path(argument);
    else if (key == OPTION_HTML)
        options->html = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static struct report load_side(struct inputs inputs, enum side side) {
    inputs.names = (struct list){.items = inputs.names.items + side, .count = 1};
    return inputs_load_report(&inputs);
}

static void require_counter(const char *name, const struct list *sides,
                            const struct report reports[SIDES]) {
    if (!model_find_counter(reports[BEFORE].model, name))
        counter_named(reports[AFTER].model, name);
    LIST_EACH (const char, side, sides) {
        const struct counter *counter = model_find_counter(reports[side_at].model, name);
        if (counter && !counter->is_recorded)
            fail("%s: %s", side, explain_unrecorded(counter));
    }
}

int command_diff(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"counter", 'c', "NAME", 0, "Compare only this counter", 0},
        {"html", OPTION_HTML, NULL, 0, "Write a page, with a flame graph of the changes", 0},
        {"output", 'o', "FILE", 0, "Write the page here, not to standard output", 0},
        {0}};
    static const struct argp argp = {
        known, parse_option, "BEFORE AFTER",
        .doc = "Rank what grew between two runs, or between two "
               "snapshots of one. Each is a recording, a "
               "folder of them, or a running process's pid.\v"
               "Examples:\n"
               "  profplug diff old.prof new.prof\n"
               "  profplug diff --html -o changes.html old.prof new.prof\n"
               "  profplug diff --counter MEM_LIVE morning.prof 4242"};
    struct options options = {0};
    struct inputs inputs = inputs_parse(&argp, &options, TAKES_DISPLAY, argc, argv);
    const char *counter = options.counter;
    if (options.html && inputs.json)
        fail("choose one of --html and --json");
    if (options.output && !options.html)
        fail("-o names the page that --html writes");
    if (inputs.names.count != SIDES)
        fail("name two recordings, folders or pids: before and after");
    struct report reports[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++)
        reports[side] = load_side(inputs, side);
    if (counter)
        require_counter(counter, &inputs.names, reports);
    if (options.html) {
        FILE *out = output_open(options.output);
        export_html_diff(out, reports[BEFORE].model, reports[AFTER].model, counter);
        output_close(out, options.output);
    } else {
        (inputs.json ? show_diff_json : show_diff)(&reports[AFTER], reports[BEFORE].model, counter);
    }
    return STATUS_FINE;
}
