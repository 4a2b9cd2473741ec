#include "command/command.h"

#include "base/message.h"
#include "base/text.h"
#include "reader/locate.h"
#include "view/screen.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_PROCESS = 0x1000, OPTION_JSON, OPTION_COLOR };

static error_t parse_input(int key, char *argument, struct argp_state *state) {
    struct inputs *inputs = state->input;
    switch (key) {
    case OPTION_PROCESS:
        inputs->selection.process = argument;
        return 0;
    case ARGP_KEY_ARG:
        list_add(&inputs->names, argument);
        return 0;
    case ARGP_KEY_END:
        if (!inputs->names.count)
            argp_error(state, "name a recording, a folder of them, or a running process's pid");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_display(int key, char *argument, struct argp_state *state) {
    struct display *display = state->input;
    switch (key) {
    case 'a':
        display->all = true;
        return 0;
    case 'n':
        display->rows = (size_t)option_value("--top", argument, UNIT_COUNT);
        return 0;
    case OPTION_JSON:
        display->json = true;
        return 0;
    case OPTION_COLOR:
        screen_choose_color(option_choice("--color", argument, color_choices));
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option display_options[] = {
    {"all", 'a', NULL, 0, "Leave nothing out", 0},
    {"top", 'n', "N", 0, "Show N rows of each list", 0},
    {"json", OPTION_JSON, NULL, 0, "Print everything as JSON", 0},
    {"color", OPTION_COLOR, "WHEN", 0, "always, never or auto", 0},
    {0}};
static const struct argp display_argp = {.options = display_options, .parser = parse_display};

static const struct argp_option selection_options[] = {
    {"process", OPTION_PROCESS, "GLOB", 0,
     "Take only the processes with this pid, program or host, or one rank, as in rank3", 0},
    {0}};
static const struct argp plain_argp = {.parser = parse_input};
static const struct argp selecting_argp = {.options = selection_options, .parser = parse_input};

const struct argp_child recording_arguments[] = {{.argp = &plain_argp}, {0}};
const struct argp_child selected_recording_arguments[] = {{.argp = &selecting_argp}, {0}};

const struct argp_child displayed_recording_arguments[] = {
    {.argp = &selecting_argp}, {.argp = &display_argp}, {0}};

struct model *inputs_load(const struct inputs *inputs) {
    struct list files = locate_recordings(&inputs->names);
    return model_load(&files, &inputs->selection);
}

int64_t option_value(const char *option, const char *text, enum unit unit) {
    const char *example = unit == UNIT_NANOSECONDS ? "a time such as 250us, 10ms or 2s"
                          : unit == UNIT_BYTES     ? "a size such as 4096 or 64MiB"
                                                   : "a number that is not negative";
    int64_t value;
    if (!parse_value(text, unit, &value))
        fail("%s takes %s, not '%s'", option, example, text);
    return value;
}

pid_t option_pid(const char *text) {
    long pid = text[strspn(text, "0123456789")] ? 0 : strtol(text, NULL, 10);
    if (pid <= 0 || pid > INT32_MAX)
        fail("'%s' is not a process id", text);
    return (pid_t)pid;
}

unsigned option_choice(const char *option, const char *text, const char *const *choices) {
    struct list passed = {0};
    for (; *choices; choices++) {
        if (strcmp(*choices, text) == 0)
            return (unsigned)passed.count;
        list_add(&passed, *choices);
    }
    fail("%s takes one of %s, not '%s'", option, text_join(&passed, ", "), text);
}

const char *installed_library(const char *name) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        fail("cannot tell where profplug is installed: /proc/self/exe: %s", strerror(errno));
    const char *prefix = dirname(dirname(program));
    const char *path = text_format("%s/lib/%s", strcmp(prefix, "/") ? prefix : "", name);
    if (access(path, R_OK) != 0)
        fail("%s: %s; keep profplug's bin and lib folders side by side, or install it again", path,
             strerror(errno));
    return path;
}
