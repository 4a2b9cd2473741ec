#include "command/command.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "command/values.h"
#include "reader/locate.h"
#include "view/terminal.h"
#include "view/top.h"
#include "view/top_sections.h"

#include <argp.h>
#include <fcntl.h>
#include <unistd.h>

enum { SHORTEST_INTERVAL_MS = 10 };

struct options {
    pid_t pid;
    int64_t interval_ns, screens;
    bool takes_children;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'i')
        options->interval_ns = option_value("--interval", argument, UNIT_NANOSECONDS);
    else if (key == 'n')
        options->screens = option_value("--screens", argument, UNIT_COUNT);
    else if (key == 'c')
        options->takes_children = true;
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
    const char *failure = recording_open(&recording, file);
    bool is_running = !failure && recording.state == PROCESS_RUNNING;
    if (!is_running || is_last)
        terminal_give_back();
    if (failure)
        fail("%s: %s", file->path, failure);
    struct model *model = model_create(NULL);
    model_merge(model, &recording);
    recording_close(&recording);
    model_finish(model);
    show_top(trend, model);
    return is_running;
}

/* NULL if none can be read, as when a process has just ended. */
static const struct model *model_of(const struct list *files) {
    struct model *model = model_create(NULL);
    LIST_EACH (const struct recording_file, file, files) {
        struct recording recording;
        if (recording_open(&recording, file))
            continue;
        model_merge(model, &recording);
        recording_close(&recording);
    }
    model_finish(model);
    return model->processes.count ? model : NULL;
}

struct family {
    pid_t pid;
    struct trend trend;
    struct list paths; /* of the last screen's recordings, in a pool of their own */
};

/* Takes workers that have ended out of the trend. Otherwise their totals would show as a sudden
   fall. */
static void forget_ended_processes(struct family *family, const struct list *files) {
    struct list ended = {0}, now = {.pool = pool_create()};
    LIST_EACH (const char, path, &family->paths) {
        bool is_present = false;
        LIST_EACH (const struct recording_file, file, files)
            is_present |= strcmp(file->path, path) == 0;
        struct recording_file file = {.path = path};
        if (!is_present)
            list_add(&ended, POOL_COPY(file));
    }
    LIST_EACH (const struct recording_file, file, files) {
        size_t size = strlen(file->path) + 1;
        list_add(&now, memcpy(pool_alloc(now.pool, size), file->path, size));
    }
    const struct model *model = model_of(&ended);
    if (model)
        top_forget(&family->trend, model);
    if (family->paths.pool)
        pool_destroy(family->paths.pool);
    family->paths = now;
}

/* Workers come and go, so they are looked for afresh. Returns whether there are any. */
static bool draw_family(struct family *family, bool is_last) {
    struct list files = locate_family(family->pid, 0, &(struct list){0});
    const struct model *model = model_of(&files);
    if (!model || is_last)
        terminal_give_back();
    if (!model)
        return false;
    forget_ended_processes(family, &files);
    show_top(&family->trend, model);
    return true;
}

static void watch_family(const struct options *options) {
    struct family family = {.pid = options->pid};
    bool is_running, is_last;
    do {
        void *mark = pool_mark();
        is_last = family.trend.readings + 1 == options->screens;
        is_running = draw_family(&family, is_last);
        pool_rewind(mark);
    } while (is_running && !is_last && !ferror(stdout) && terminal_pause(options->interval_ns));
    if (!is_running)
        notice("neither process %d nor any descendant is recording any more", options->pid);
}

static void watch(const struct options *options, const struct recording_file *file) {
    /* A path through /proc into a container stops working when the process ends, so the file is
       held open. */
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    struct recording_file held = *file;
    if (descriptor >= 0)
        held.path = text_format("/proc/self/fd/%d", descriptor);
    struct trend trend = {0};
    bool is_running, is_last;
    do {
        void *mark = pool_mark();
        is_last = trend.readings + 1 == options->screens;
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
        {"children", 'c', NULL, 0, "Add up the process and its descendants", 0},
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
    bool has_family =
        options.takes_children && locate_family(options.pid, 0, &(struct list){0}).count;
    const struct recording_file *file = has_family ? NULL : locate_process(options.pid);
    terminal_take();
    if (has_family)
        watch_family(&options);
    else
        watch(&options, file);
    terminal_give_back();
    return STATUS_FINE;
}
