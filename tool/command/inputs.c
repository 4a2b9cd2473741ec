#include "command/inputs.h"

#include "base/message.h"
#include "command/values.h"
#include "reader/locate.h"
#include "view/screen.h"

#include <sys/param.h>

enum {
    OPTION_PROCESS = 0x100,
    OPTION_CHILDREN,
    OPTION_THREAD,
    OPTION_FROM,
    OPTION_TO,
    OPTION_STDLIB,
    OPTION_JSON,
    OPTION_COLOR
};

static const struct {
    unsigned needs; /* enum shared_options */
    struct argp_option option;
} shared[] = {
    {0,
     {"process", OPTION_PROCESS, "GLOB", 0,
      "Take only the processes with this pid, program or host, or one rank, as in rank3", 0}},
    {0, {"children", OPTION_CHILDREN, NULL, 0, "Let a pid stand for its descendants too", 0}},
    {TAKES_THREAD,
     {"thread", OPTION_THREAD, "GLOB", 0, "Take only the threads with this id or name", 0}},
    {TAKES_WINDOW,
     {"from", OPTION_FROM, "TIME", 0, "Start the timeline this long into the run, as in 1.5s", 0}},
    {TAKES_WINDOW, {"to", OPTION_TO, "TIME", 0, "End the timeline this long into the run", 0}},
    {TAKES_STDLIB,
     {"stdlib", OPTION_STDLIB, NULL, 0,
      "Show the standard library's functions, which otherwise count as the line that called them",
      0}},
    {TAKES_DISPLAY, {"all", 'a', NULL, 0, "Leave nothing out", 0}},
    {TAKES_DISPLAY, {"top", 'n', "N", 0, "Show N rows of each list", 0}},
    {TAKES_DISPLAY, {"json", OPTION_JSON, NULL, 0, "Print everything as JSON", 0}},
    {TAKES_DISPLAY, {"color", OPTION_COLOR, "WHEN", 0, "always, never or auto", 0}},
};

enum { SHARED_COUNT = sizeof shared / sizeof *shared };

static error_t parse_shared(int key, char *argument, struct argp_state *state) {
    struct inputs *inputs = state->input;
    if (key == OPTION_PROCESS)
        inputs->selection.process = argument;
    else if (key == OPTION_CHILDREN)
        inputs->search |= FIND_CHILDREN;
    else if (key == OPTION_THREAD)
        inputs->selection.thread = argument;
    else if (key == OPTION_FROM)
        inputs->window.from_ns = option_value("--from", argument, UNIT_NANOSECONDS);
    else if (key == OPTION_TO)
        inputs->window.to_ns = option_value("--to", argument, UNIT_NANOSECONDS);
    else if (key == OPTION_STDLIB)
        inputs->shows_stdlib = true;
    else if (key == 'a')
        inputs->all = true;
    else if (key == 'n')
        inputs->rows = (size_t)option_value("--top", argument, UNIT_COUNT);
    else if (key == OPTION_JSON)
        inputs->json = true;
    else if (key == OPTION_COLOR)
        screen_choose_color(option_choice("--color", argument, color_choices));
    else if (key == ARGP_KEY_ARG)
        list_add(&inputs->names, argument);
    else if (key == ARGP_KEY_END && !inputs->names.count)
        argp_error(state, "name a recording, a folder of them, or a running process's pid");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static error_t hand_out_inputs(int key, char *argument, struct argp_state *state) {
    void *const *inputs = state->input;
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = inputs[0];
    state->child_inputs[1] = inputs[1];
    return 0;
}

struct inputs inputs_parse(const struct argp *own, void *own_input, unsigned shared_options,
                           int argc, char **argv) {
    struct argp_option options[SHARED_COUNT + 1] = {0}, *end = options;
    for (size_t i = 0; i < SHARED_COUNT; i++)
        if (!(shared[i].needs & ~shared_options))
            *end++ = shared[i].option;
    struct argp common = {options, .parser = parse_shared};
    struct argp_child children[] = {{.argp = own}, {.argp = &common}, {0}};
    struct argp whole = {.parser = hand_out_inputs, .children = children};
    struct inputs inputs = {.window.to_ns = INT64_MAX};
    argp_parse(&whole, argc, argv, 0, NULL, (void *[]){own_input, &inputs});
    if (inputs.window.from_ns > inputs.window.to_ns)
        fail("--from is later than --to");
    return inputs;
}

bool inputs_have_window(const struct inputs *inputs) {
    return inputs->window.from_ns || inputs->window.to_ns != INT64_MAX;
}

const struct model *inputs_load_model(const struct inputs *inputs) {
    struct list files = locate_recordings(&inputs->names, inputs->search);
    return model_load(&files, &inputs->selection);
}

struct report inputs_load_report(const struct inputs *inputs) {
    return (struct report){inputs_load_model(inputs), inputs->all, inputs->shows_stdlib,
                           .rows = inputs->rows};
}

static void warn_if_outside(const struct timeline *timeline, struct time_window window) {
    int64_t first_ns = INT64_MAX, end_ns = 0;
    LIST_EACH (const struct traced_thread, thread, &timeline->threads)
        first_ns = MIN(first_ns, thread->start_ns);
    LIST_EACH (const struct traced_process, process, &timeline->processes)
        end_ns = MAX(end_ns, process->end_ns);
    if (window.from_ns > end_ns)
        notice("--from is past the end of the run, which lasted %s", format_duration(end_ns));
    else if (timeline->threads.count && window.to_ns < first_ns)
        notice(
            "--to is %s, before the first event at %s; give a later time with its unit, as in 2s",
            format_duration(window.to_ns), format_duration(first_ns));
}

struct timeline *inputs_load_timeline(const struct inputs *inputs) {
    struct list files = locate_recordings(&inputs->names, inputs->search);
    struct timeline *timeline = timeline_load(&files, &inputs->selection);
    warn_if_outside(timeline, inputs->window);
    return timeline;
}
