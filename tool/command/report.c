#include "command/command.h"

#include "analysis/counters.h"
#include "base/message.h"
#include "command/inputs.h"
#include "command/values.h"
#include "view/report.h"

enum {
    OPTION_THREADS = 0x100,
    OPTION_DESCRIPTORS,
    OPTION_WAITS,
    OPTION_MEMORY,
    OPTION_BY,
    OPTION_CUMULATIVE,
    OPTION_SELF,
    OPTION_CALLERS,
    OPTION_LINES,
    OPTION_SOURCE,
    OPTION_SOURCE_DIR,
    OPTION_LOCKS,
    OPTION_SORT,
    OPTION_MIN_LOCKED,
    OPTION_MIN_CHANGED,
    OPTION_MIN_CONTENDED,
    OPTION_MIN_WAIT,
};

static const struct argp_option known_options[] = {
    {NULL, 0, NULL, 0, "Parts, in place of the whole report:", 1},
    {"descriptors", OPTION_DESCRIPTORS, NULL, 0, "Each open descriptor", 0},
    {"locks", OPTION_LOCKS, NULL, 0, "Locks and conditions", 0},
    {"lock", 'l', "GLOB", 0, "Open up the locks with this name", 0},
    {"waits", OPTION_WAITS, NULL, 0, "What each kind of thread waited for, and behind what", 0},
    {"memory", OPTION_MEMORY, NULL, 0, "The heap, mappings and resident memory", 0},
    {"threads", OPTION_THREADS, NULL, 0, "Calls, time, CPU and waiting of each thread", 0},
    {"by", OPTION_BY, "WHAT", 0, "Totals and outliers by process, host or rank", 0},

    {NULL, 0, NULL, 0, "One counter, by function or by line:", 2},
    {"counter", 'c', "NAME", 0, "The counter, such as CALL_TIME or LOCK_BLAME", 0},
    {"cumulative", OPTION_CUMULATIVE, NULL, 0, "Rank by a function and all that it calls", 0},
    {"self", OPTION_SELF, NULL, 0, "Rank by a function alone", 0},
    {"callers", OPTION_CALLERS, NULL, 0, "Show each between its callers and callees", 0},
    {"function", 'f', "GLOB", 0, "Only the functions with this name", 0},
    {"lines", OPTION_LINES, NULL, 0, "Rank the lines of the program's own code", 0},
    {"source", OPTION_SOURCE, "GLOB", 0, "Print these functions with the figures beside each line",
     0},
    {"source-dir", OPTION_SOURCE_DIR, "DIR", 0, "Look for their files in this folder", 0},

    {NULL, 0, NULL, 0, "Which locks to list:", 3},
    {"sort", OPTION_SORT, "KEY", 0, "By wait, hold, locked, contended or changed", 0},
    {"min-locked", OPTION_MIN_LOCKED, "N", 0, "Those taken at least N times", 0},
    {"min-changed", OPTION_MIN_CHANGED, "N", 0, "Those that changed owner at least N times", 0},
    {"min-contended", OPTION_MIN_CONTENDED, "N", 0, "Those waited for at least N times", 0},
    {"min-wait", OPTION_MIN_WAIT, "TIME", 0, "Those waited for this long in all, as in 5ms", 0},
    {0}};

struct options {
    struct lock_filter lock_filter;
    enum grouping grouping;
    const char *counter, *function, *source, *source_folder;
    bool lines;
    bool descriptors, locks, waits, memory, threads, fleet;
    bool views[VIEW_CALLERS + 1];
};

static error_t parse_lock_option(int key, const char *argument, struct lock_filter *filter) {
    static const char *const orders[] = {"wait", "hold", "locked", "contended", "changed", NULL};
    switch (key) {
    case 'l':
        filter->name = argument;
        return 0;
    case OPTION_SORT:
        filter->order = option_choice("--sort", argument, orders);
        return 0;
    case OPTION_MIN_LOCKED:
        filter->min_locked = option_value("--min-locked", argument, UNIT_COUNT);
        return 0;
    case OPTION_MIN_CHANGED:
        filter->min_changed = option_value("--min-changed", argument, UNIT_COUNT);
        return 0;
    case OPTION_MIN_CONTENDED:
        filter->min_contended = option_value("--min-contended", argument, UNIT_COUNT);
        return 0;
    case OPTION_MIN_WAIT:
        filter->min_wait_ns = option_value("--min-wait", argument, UNIT_NANOSECONDS);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool *switch_for(int key, struct options *options) {
    switch (key) {
    case OPTION_DESCRIPTORS:
        return &options->descriptors;
    case OPTION_LOCKS:
        return &options->locks;
    case OPTION_WAITS:
        return &options->waits;
    case OPTION_MEMORY:
        return &options->memory;
    case OPTION_LINES:
        return &options->lines;
    case OPTION_THREADS:
        return &options->threads;
    case OPTION_CUMULATIVE:
    case OPTION_SELF:
    case OPTION_CALLERS:
        return &options->views[key - OPTION_CUMULATIVE];
    default:
        return NULL;
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    static const char *const groupings[] = {"process", "host", "rank", NULL};
    struct options *options = state->input;
    bool *on = switch_for(key, options);
    if (on) {
        *on = true;
        return 0;
    }
    switch (key) {
    case 'c':
        options->counter = argument;
        return 0;
    case 'f':
        options->function = argument;
        return 0;
    case OPTION_SOURCE:
        options->source = argument;
        return 0;
    case OPTION_SOURCE_DIR:
        options->source_folder = argument;
        return 0;
    case OPTION_BY:
        options->grouping = option_choice("--by", argument, groupings);
        options->fleet = true;
        return 0;
    default:
        return parse_lock_option(key, argument, &options->lock_filter);
    }
}

static void require_counter(const struct counter *counter) {
    if (!counter->is_recorded)
        fail("%s", explain_unrecorded(counter));
}

/* Whether the filter uses figures that `lock:contended` does not record. */
static bool needs_acquisitions(const struct lock_filter *filter) {
    return filter->min_locked || filter->min_changed ||
           (filter->order != BY_WAIT && filter->order != BY_CONTENDED);
}

/* Chooses a view by function where the options imply one: --counter or --function on its own, or
   --thread, since the full report's locks cannot be narrowed to a thread. Returns whether any such
   view is to be shown. */
static bool choose_views(struct options *options, const struct selection *selection) {
    bool *views = options->views;
    if (views[VIEW_CUMULATIVE] || views[VIEW_SELF] || views[VIEW_CALLERS] || options->lines ||
        options->source)
        return true;
    bool is_thread_alone =
        selection->thread && !options->descriptors && !options->threads && !options->waits;
    views[VIEW_CALLERS] = options->function;
    views[VIEW_CUMULATIVE] = !options->function && (options->counter || is_thread_alone);
    return views[VIEW_CALLERS] || views[VIEW_CUMULATIVE];
}

/* NULL unless a counter is to be shown by function. */
static const struct counter *counter_to_show(struct options *options, const struct model *model) {
    if (!choose_views(options, &model->selection))
        return NULL;
    const struct counter *counter =
        options->counter ? counter_named(model, options->counter) : default_counter(model);
    require_counter(counter);
    return counter;
}

static void show_parts(const struct options *options, const struct report *report,
                       const struct counter *counter) {
    show_title(report->model);
    if (options->fleet)
        show_fleet(report);
    if (options->threads)
        show_threads(report);
    if (options->waits)
        show_waiting(report);
    if (options->descriptors) {
        show_descriptor_groups(report);
        show_each_descriptor(report);
    }
    if (options->locks) {
        show_contention(report);
        show_lock_tables(report);
    }
    if (options->memory)
        show_memory(report);
    if (report->locks.name && !show_lock_details(report))
        fail("no lock matches '%s'; `profplug report --locks --all` lists them",
             report->locks.name);
    for (enum profile_view view = 0; counter && view <= VIEW_CALLERS; view++)
        if (options->views[view] && !show_profile(report, counter, view, options->function) &&
            options->function)
            fail("%s charges no function that matches '%s'; `--cumulative --all` lists those that "
                 "it does",
                 counter->name, options->function);
    if (counter && options->lines)
        show_lines(report, counter);
    if (counter && options->source &&
        !show_source(report, counter, options->source, options->source_folder))
        fail("%s charges no function that matches '%s'; `--lines` lists those that it does",
             counter->name, options->source);
    show_caveats(report->model);
}

int command_report(int argc, char **argv) {
    static const struct argp argp = {
        known_options, parse_option, "REC...",
        .doc = "Show what is wrong in recordings, merged: misuse, likely leaks, and who keeps whom "
               "waiting. Then come the other counters.\v"
               "Examples:\n"
               "  profplug report profplug.app.4242.prof\n"
               "  profplug report 4242                        a running process\n"
               "  profplug report --lock 'lru_locks*' app.prof\n"
               "  profplug report --counter CALL_TIME --function parse app.prof\n"
               "  profplug report --counter PERF_TICKS --source parse app.prof\n"
               "  profplug report --by rank recordings/"};
    struct options options = {0};
    struct inputs inputs =
        inputs_parse(&argp, &options, TAKES_DISPLAY | TAKES_THREAD | TAKES_STDLIB, argc, argv);
    bool wants_locks = options.locks || options.lock_filter.name;
    if (wants_locks && inputs.selection.thread)
        fail("a lock's figures are those of all threads; for one, try --thread with --counter "
             "LOCK_WAIT");

    struct report report = inputs_load_report(&inputs);
    const struct model *model = report.model;
    report.locks = options.lock_filter;
    report.grouping = options.grouping;
    if (needs_acquisitions(&report.locks) && model_counter(model, COUNTER_LOCK_WAIT)->is_recorded)
        require_counter(model_counter(model, COUNTER_LOCK_COUNT));
    if (inputs.json) {
        show_json(&report);
        return STATUS_FINE;
    }
    if (wants_locks && !model_counter(model, COUNTER_LOCK_WAIT)->is_recorded)
        require_counter(model_counter(model, COUNTER_LOCK_COUNT));
    if (options.descriptors)
        require_counter(model_counter(model, COUNTER_FD_LIVE));
    if (options.waits)
        require_counter(model_counter(model, COUNTER_WALL_TIME));
    if (options.memory && !model_counter(model, COUNTER_MAP_LIVE)->is_recorded)
        require_counter(model_counter(model, COUNTER_MEM_LIVE));
    const struct counter *counter = counter_to_show(&options, model);
    if (counter || wants_locks || options.descriptors || options.waits || options.memory ||
        options.threads || options.fleet)
        show_parts(&options, &report, counter);
    else
        show_overview(&report);
    return STATUS_FINE;
}

int report_on(struct list paths) {
    struct list arguments = {0};
    list_add(&arguments, "profplug report");
    list_add_all(&arguments, paths);
    list_add(&arguments, NULL);
    return command_report((int)arguments.count - 1, (char **)arguments.items);
}
