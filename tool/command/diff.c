#include "command/command.h"

#include "analysis/counters.h"
#include "base/message.h"
#include "view/diff.h"

struct options {
    struct inputs inputs;
    struct display display;
    const char *counter;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->inputs;
        state->child_inputs[1] = &options->display;
        return 0;
    case 'c':
        options->counter = argument;
        return 0;
    case ARGP_KEY_END:
        if (options->inputs.names.count != SIDES)
            argp_error(state, "name two recordings, folders or pids: before and after");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct model *load_side(const struct options *options, enum side side) {
    struct inputs inputs = {.selection = options->inputs.selection};
    list_add(&inputs.names, options->inputs.names.items[side]);
    return inputs_load(&inputs);
}

static void insist_on_counter(const struct options *options, const struct model *models[SIDES]) {
    if (!model_find_counter(models[BEFORE], options->counter))
        counter_named(models[AFTER], options->counter);
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct counter *counter = model_find_counter(models[side], options->counter);
        if (counter && !counter->is_recorded)
            fail("%s: %s", (const char *)options->inputs.names.items[side],
                 explain_unrecorded(counter));
    }
}

int command_diff(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"counter", 'c', "NAME", 0, "Compare only this counter", 0}, {0}};
    static const struct argp argp = {
        known, parse_option, "BEFORE AFTER",
        "Rank what grew between two runs, or between two snapshots of one. Each is a recording, a "
        "folder of them, or a running process's pid.\v"
        "Examples:\n"
        "  profplug diff old.prof new.prof\n"
        "  profplug diff --counter MEM_LIVE morning.prof 4242",
        .children = displayed_recording_arguments};
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    const struct model *models[SIDES] = {load_side(&options, BEFORE), load_side(&options, AFTER)};
    if (options.counter)
        insist_on_counter(&options, models);
    struct report report = {models[AFTER], options.display.all, .rows = options.display.rows};
    (options.display.json ? show_diff_json : show_diff)(&report, models[BEFORE], options.counter);
    return STATUS_FINE;
}
