#include "command/command.h"

#include "analysis/counters.h"
#include "base/message.h"
#include "command/inputs.h"
#include "view/diff.h"

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key != 'c')
        return ARGP_ERR_UNKNOWN;
    *(const char **)state->input = argument;
    return 0;
}

static struct report load_side(struct inputs inputs, enum side side) {
    inputs.names = (struct list){.items = inputs.names.items + side, .count = 1};
    return inputs_load_report(&inputs);
}

static void insist_on_counter(const char *name, const struct list *sides,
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
        {"counter", 'c', "NAME", 0, "Compare only this counter", 0}, {0}};
    static const struct argp argp = {known, parse_option, "BEFORE AFTER",
                                     .doc = "Rank what grew between two runs, or between two "
                                            "snapshots of one. Each is a recording, a "
                                            "folder of them, or a running process's pid.\v"
                                            "Examples:\n"
                                            "  profplug diff old.prof new.prof\n"
                                            "  profplug diff --counter MEM_LIVE morning.prof 4242"};
    const char *counter = NULL;
    struct inputs inputs = inputs_parse(&argp, &counter, TAKES_DISPLAY, argc, argv);
    if (inputs.names.count != SIDES)
        fail("name two recordings, folders or pids: before and after");
    struct report reports[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++)
        reports[side] = load_side(inputs, side);
    if (counter)
        insist_on_counter(counter, &inputs.names, reports);
    (inputs.json ? show_diff_json : show_diff)(&reports[AFTER], reports[BEFORE].model, counter);
    return STATUS_FINE;
}
