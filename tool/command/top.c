#include "command/command.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "command/values.h"
#include "reader/locate.h"
#include "view/terminal.h"
#include "view/top.h"

#include <argp.h>
#include <fcntl.h>
#include <unistd.h>

enum { SHORTEST_INTERVAL_MS = 10 };

struct options {
    pid_t pid;
    int64_t interval_ns, screens;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'i')
        options->interval_ns = option_value("--interval", argument, UNIT_NANOSECONDS);
    else if (key == 'n')
        options->screens = option_value("--screens", argument, UNIT_COUNT);
    else if (key == ARGP_KEY_ARG && !options->pid)
        options->pid = option_pid(argument);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a running process, as in `profplug top 4242`");
    else
        return ARGP_ERR_UNKNOWN;
    if (options->interval_ns < SHORTEST_INTERVAL_MS * NS_PER_MS)
        fail("--interval needs a time of at least 10ms, with its unit, such as 2s");
    return 0;
}

/* Returns whether the process is still running. Its last screen stays on the terminal. */
static bool draw(struct trend *trend, const struct recording_file *file, bool is_last) {
    struct recording recording;
    const char *fault = recording_open(&recording, file);
    bool is_running = !fault && recording.state == PROCESS_RUNNING;
    if (!is_running || is_last)
        terminal_give_back();
    if (fault)
        fail("%s: %s", file->path, fault);
    struct model *model = model_create(NULL);
    model_merge(model, &recording);
    recording_close(&recording);
    model_finish(model);
    show_top(trend, model);
    return is_running;
}

static void watch(const struct options *options, const struct recording_file *file) {
    /* The way to a file in a container ends with the process, so it is held open. */
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    struct recording_file held = *file;
    if (descriptor >= 0)
        held.path = text_format("/proc/self/fd/%d", descriptor);
    struct trend trend = {0};
    bool is_running, is_last;
    do {
        void *mark = pool_mark();
        is_last = trend.looks + 1 == options->screens;
        is_running = draw(&trend, &held, is_last);
        pool_rewind(mark);
    } while (is_running && !is_last && !ferror(stdout) && terminal_pause(options->interval_ns));
    if (!is_running && access(file->path, F_OK) == 0)
        notice("process %d has ended; see: profplug report %s", options->pid,
               text_for_shell(file->path));
    else if (!is_running)
        notice("process %d has ended, and its recording cannot be reached from here", options->pid);
}

int command_top(int argc, char **argv) {
    static const struct argp_option known_options[] = {
        {"interval", 'i', "TIME", 0, "Between screens, as in 500ms; the default is 1s", 0},
        {"screens", 'n', "N", 0, "Quit after so many", 0},
        {0}};
    static const struct argp argp = {
        known_options, parse_option, "PID",
        .doc = "Watch any process that is recording: its descriptors and their growth, the locks "
               "most waited for, the hottest paths and the heap. q quits.\v"
               "Examples:\n"
               "  profplug top 4242\n"
               "  profplug top -n 2 -i 10s 4242 > ten-seconds.txt"};
    struct options options = {.interval_ns = NS_PER_SECOND};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    const struct recording_file *file = locate_process(options.pid);
    terminal_take();
    watch(&options, file);
    terminal_give_back();
    return STATUS_FINE;
}
