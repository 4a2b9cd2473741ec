/* Prometheus's text format. Labels name the program, its locks and its lines, but never a process.
   So the number of series depends only on the code, and a restart continues the same series. */
#include "export/columns.h"

#include "analysis/caveats.h"
#include "analysis/findings.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum metric_type { GAUGE, EVER_RISING };

struct series {
    const char *labels; /* as written, from `texts` */
    int64_t value;
};

/* Gathers the series of one metric at a time, so that those with equal labels can be added
   together. */
struct metrics {
    FILE *out;
    const struct model *model;
    const char *program_label;
    struct map texts, series;
};

/* On one line, with a backslash before each of the `special` characters. */
static const char *escaped(const char *text, const char *special) {
    text = text_for_terminal(text);
    char *result = pool_alloc(NULL, 2 * strlen(text) + 1), *end = result;
    for (; *text; *end++ = *text++)
        if (strchr(special, *text))
            *end++ = '\\';
    return result;
}

/* Returns ,name="value" with its leading comma. */
static const char *label(const char *name, const char *value) {
    return text_format(",%s=\"%s\"", name, escaped(value, "\"\\"));
}

static void add_series(struct metrics *metrics, const char *labels, int64_t value) {
    struct series wanted = {map_intern_text(&metrics->texts, labels), 0};
    struct series *series = MAP_INTERN(&metrics->series, &wanted, value);
    series->value += value;
}

/* Writes the series gathered since the last metric, if there are any. */
static void write_metric(struct metrics *metrics, const char *stem, enum unit unit,
                         enum metric_type type, const char *help) {
    static const char *const units[] = {[UNIT_COUNT] = "",
                                        [UNIT_NANOSECONDS] = "_seconds",
                                        [UNIT_BYTES] = "_bytes",
                                        [UNIT_SAMPLES] = ""};
    const char *name =
        text_format("profplug_%s%s%s", stem, units[unit], type == GAUGE ? "" : "_total");
    if (metrics->series.entries.count)
        fprintf(metrics->out, "# HELP %s %s.\n# TYPE %s %s\n", name, escaped(help, "\\"), name,
                type == GAUGE ? "gauge" : "counter");
    LIST_EACH (const struct series, series, &metrics->series.entries) {
        fprintf(metrics->out, "%s{%s%s} ", name, metrics->program_label, series->labels);
        if (unit == UNIT_NANOSECONDS)
            fprintf(metrics->out, "%.9f\n", (double)series->value / NS_PER_SECOND);
        else
            fprintf(metrics->out, "%" PRId64 "\n", series->value);
    }
    metrics->series = (struct map){0};
}

static void write_counter(struct metrics *metrics, const struct counter *counter) {
    char *stem = text_copy(counter->name, SIZE_MAX);
    for (char *letter = stem; *letter; letter++)
        *letter = isascii(*letter) && isalnum(*letter) ? (char)tolower(*letter) : '_';
    const char *help =
        text_format("%s%s", *counter->description ? counter->description : counter->name,
                    estimate_note(counter->is_estimate));
    add_series(metrics, "", counter->total.value);
    write_metric(metrics, stem, counter->unit, counter->kind == COUNTER_SUM ? EVER_RISING : GAUGE,
                 help);
    if (counter->kind == COUNTER_LEVEL) {
        add_series(metrics, "", counter->total.peak);
        write_metric(metrics, text_format("%s_peak", stem), counter->unit, GAUGE,
                     text_format("%s, at each process's peak", help));
    }
    if (counter->unit == UNIT_SAMPLES) {
        add_series(metrics, "", counter->total.value * metrics->model->sample_ns);
        write_metric(metrics, "cpu", UNIT_NANOSECONDS, EVER_RISING, "Sampled CPU time");
    }
}

static void add_sites(struct metrics *metrics, struct list groups) {
    LIST_EACH (const struct descriptor_group, group, &groups) {
        const struct place *place = &group->place;
        add_series(metrics,
                   text_format("%s%s%s,line=\"%" PRIu64 "\"",
                               group->resource ? label("resource", group->resource->name) : "",
                               label("function", place->function->name), label("file", place->file),
                               place->line),
                   (int64_t)group->descriptors.count);
    }
}

static void write_descriptor_sites(struct metrics *metrics) {
    add_sites(metrics, descriptor_groups(metrics->model));
    write_metric(metrics, "site_fd_live", UNIT_COUNT, GAUGE,
                 "Descriptors still open, by the line that opened them");
    LIST_EACH (const struct resource, resource, &metrics->model->resources.entries)
        add_sites(metrics, resource_groups(metrics->model, resource));
    write_metric(metrics, "site_resource_live", UNIT_COUNT, GAUGE,
                 "Handles of declared resources still held, by the line that acquired them");
}

static void add_lock_use(struct metrics *metrics, const struct lock_use *use, size_t counter_id) {
    const int64_t values[] = {[COUNTER_LOCK_COUNT] = use->totals.locked,
                              [COUNTER_LOCK_CONTENDED] = use->totals.contended,
                              [COUNTER_LOCK_WAIT] = use->totals.wait_ns,
                              [COUNTER_LOCK_HOLD] = use->totals.hold_ns,
                              [COUNTER_LOCK_BLAME] = use->blame_ns};
    const char *labels = label("lock", use->lock_class->name);
    if (counter_id != COUNTER_LOCK_BLAME)
        add_series(metrics, labels, values[counter_id]);
    else if (use->blame_ns)
        add_series(metrics,
                   text_format("%s%s", labels,
                               label("function", place_of_lock_use(use->path).function->name)),
                   use->blame_ns);
}

static void write_lock_classes(struct metrics *metrics, const struct counter *counter) {
    static const char *const stems[BUILT_IN_COUNTERS] = {
        [COUNTER_LOCK_COUNT] = "class_locked", [COUNTER_LOCK_CONTENDED] = "class_contended",
        [COUNTER_LOCK_WAIT] = "class_wait",    [COUNTER_LOCK_HOLD] = "class_hold",
        [COUNTER_LOCK_BLAME] = "class_blame",
    };
    if (counter->id >= BUILT_IN_COUNTERS || !stems[counter->id])
        return;
    LIST_EACH (const struct lock_use, use, &metrics->model->lock_uses.entries)
        if (use->mode != PP_CONDITION)
            add_lock_use(metrics, use, counter->id);
    write_metric(metrics, stems[counter->id], counter->unit, EVER_RISING,
                 text_format("%s, by class of lock", counter->description));
}

/* This is a gauge because a wait's time can fall: its wake-up delay moves to `runnable` once that
   is known. */
static void write_causes(struct metrics *metrics) {
    LIST_EACH (const struct thread_group, group, &metrics->model->thread_groups.entries)
        for (size_t cause = 0; cause < PP_CAUSES; cause++)
            add_series(metrics, label("cause", cause_name(cause)), group->wall_ns[cause]);
    write_metric(metrics, "wall_by_cause", UNIT_NANOSECONDS, GAUGE,
                 "Elapsed time of threads, by cause");
}

static void write_counters(struct metrics *metrics, const struct list *counters) {
    LIST_EACH (const struct counter, counter, counters) {
        if (!counter->is_recorded || counter->is_own)
            continue;
        write_counter(metrics, counter);
        write_lock_classes(metrics, counter);
        if (counter->id == COUNTER_FD_LIVE)
            write_descriptor_sites(metrics);
        if (counter->id == COUNTER_WALL_TIME)
            write_causes(metrics);
    }
    LIST_EACH (const struct counter, counter, counters)
        if (counter->is_own)
            add_series(metrics, label("name", counter->name), counter->total.value);
    write_metric(metrics, "own_value", UNIT_COUNT, GAUGE, "The program's own counters");
}

static const char *stopwatch_labels(const struct stopwatch *stopwatch) {
    return text_format("%s%s", label("name", stopwatch->name),
                       label("clock", stopwatch_clock_name(stopwatch)));
}

static void write_stopwatches(struct metrics *metrics) {
    const struct list *stopwatches = &metrics->model->stopwatches.entries;
    LIST_EACH (const struct stopwatch, stopwatch, stopwatches)
        add_series(metrics, stopwatch_labels(stopwatch), stopwatch->total_ns);
    write_metric(metrics, "stopwatch", UNIT_NANOSECONDS, EVER_RISING, "Time on named stopwatches");
    LIST_EACH (const struct stopwatch, stopwatch, stopwatches)
        add_series(metrics, stopwatch_labels(stopwatch), stopwatch->laps);
    write_metric(metrics, "stopwatch_laps", UNIT_COUNT, EVER_RISING, "Laps of named stopwatches");
}

/* A word that was blind is no longer among its process's. `track` sees only what is declared. */
static uint32_t words_that_saw(const struct model *model) {
    uint32_t words = 0;
    LIST_EACH (const struct process, process, &model->processes)
        words |= process->words;
    return model->resources.entries.count ? words : words & ~(uint32_t)PP_WORD_TRACK;
}

static void add_findings(struct metrics *metrics, enum severity severity, struct list findings) {
    uint32_t words = words_that_saw(metrics->model);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if ((kinds_of_severity(severity) & 1U << kind) && (kind_facts(kind)->words & words))
            add_series(metrics, label("kind", finding_kind_name(kind)), 0);
    LIST_EACH (const struct finding, finding, &findings)
        add_series(metrics, label("kind", finding_kind_name(finding->kind)), finding->count);
}

/* Every kind and state is written even at 0, so that an alert sees the first occurrence as a
   rise. */
static void write_health(struct metrics *metrics) {
    struct list caveats = find_caveats(metrics->model);
    add_findings(metrics, SEVERITY_PROBLEM, find_problems(metrics->model));
    write_metric(metrics, "problems", UNIT_COUNT, GAUGE, "Times that each problem happened");
    add_findings(metrics, SEVERITY_WARNING, find_warnings(metrics->model));
    write_metric(metrics, "warnings", UNIT_COUNT, GAUGE, "Times that each suspect thing happened");

    for (enum process_state state = 0; state <= PROCESS_SNAPSHOT; state++)
        add_series(metrics, label("state", process_state_name(state)), 0);
    LIST_EACH (const struct process, process, &metrics->model->processes)
        add_series(metrics, label("state", process_state_name(process->state)), 1);
    write_metric(metrics, "processes", UNIT_COUNT, GAUGE, "Processes that these figures add up");

    LIST_EACH (const struct caveat, caveat, &caveats)
        add_series(metrics, label("kind", caveat->kind), caveat->count);
    write_metric(metrics, "missing", UNIT_COUNT, GAUGE, "What these figures lack");
}

static const char *program_name(const struct model *model) {
    const char *name = ((const struct process *)model->processes.items[0])->program;
    LIST_EACH (const struct process, process, &model->processes)
        if (process->program != name)
            return "[several]";
    return name;
}

void export_prometheus(const struct export_request *request) {
    struct metrics metrics = {request->out, request->model,
                              .program_label = label("program", program_name(request->model)) + 1};
    struct list counters = requested_counters(request);
    write_counters(&metrics, &counters);
    if (!request->counter)
        write_stopwatches(&metrics);
    write_health(&metrics);
}
