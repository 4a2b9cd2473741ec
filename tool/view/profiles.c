/* Counters by function: cumulative, self, and callers with callees. */
#include "view/report.h"

#include "analysis/functions.h"
#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

/* Shows the function at the given line, or at its definition if `file` is NULL. */
static const char *function_text(const struct function_profile *function, const char *file,
                                 uint64_t line) {
    const char *where =
        file ? location_text(file, line) : location_text(function->file, function->line);
    if (!*where && *library_text(function->binary))
        where = text_format("in %s", library_text(function->binary));
    return text_format("%s%s%s%s%s", short_name(function->name, 48), *where ? "  " : "", where,
                       function->flags & PP_NODE_RECURSIVE ? "  (recursive)" : "",
                       function->flags & PP_NODE_THROTTLED ? "  (throttled)" : "");
}

/* Shows the function at its hottest line, with that line's share of its own time. If most of that
   went in one function of the standard library, it names that too. */
static const char *hot_function_text(const struct function_profile *function) {
    const struct line_profile *hottest = function->hottest;
    if (!hottest)
        return function_text(function, NULL, 0);
    const char *text = function_text(function, hottest->file, hottest->line);
    const struct folded_call *call = hottest->most_in;
    if (call && call->own > hottest->own / 2)
        return text_format("%s (%s in %s)", text, format_share(call->own, function->own.value),
                           short_name(call->name, 32));
    return hottest->file && hottest->own < function->own.value
               ? text_format("%s (%s)", text, format_share(hottest->own, function->own.value))
               : text;
}

static bool counts_blocks(const struct counter *counter) {
    return counter->unit == UNIT_BYTES && counter->id < BUILT_IN_COUNTERS &&
           counter->id != COUNTER_MAP_LIVE;
}

/* The total is rounded to whole samples, so system time is capped lest it exceed the total. */
static const char *system_time_text(const struct model *model, int64_t system_ns, int64_t samples) {
    return format_duration(MIN(system_ns, samples * model->sample_ns));
}

static const char *summary_of(const struct model *model, const struct counter *counter) {
    const char *summary = counter_text(model, counter, counter->total.value);
    if (amount_is_zero(counter->total))
        return "none";
    if (counter->id == COUNTER_CALL_TIME)
        return text_format("%s in %s", summary, format_plural(counter->total.count, "call"));
    if (counter->unit == UNIT_SAMPLES) {
        const struct counter *system = model_counter(model, COUNTER_CPU_SYSTEM);
        summary = text_format("%s in %s", summary, format_plural(counter->total.count, "sample"));
        if (!system->is_recorded)
            return summary;
        int64_t ns = system->total.value;
        return text_format("%s, %s of it in the kernel", summary,
                           ns ? system_time_text(model, ns, counter->total.value) : "none");
    }
    if (counts_blocks(counter) && counter->kind != COUNTER_MAXIMUM)
        summary = text_format("%s in %s", summary, format_plural(counter->total.count, "block"));
    if (counter->kind == COUNTER_LEVEL)
        summary = text_format("%s, %s", summary, peak_text(model, counter));
    if (counter->id == COUNTER_MEM_PEAK)
        summary = text_format("%s%s", summary, summed_peaks_note(model->processes.count > 1));
    return summary;
}

void show_counter_heading(const struct model *model, const struct counter *counter) {
    bool has_description = !counter->is_own && *counter->description;
    screen_heading(has_description ? text_format("%s (%s)", counter->description, counter->name)
                                   : counter->name,
                   "%s%s", summary_of(model, counter), estimate_note(counter->is_estimate));
}

static const char *count_title(const struct counter *counter) {
    if (counter->unit == UNIT_SAMPLES)
        return ">SAMPLES";
    if (counts_blocks(counter))
        return ">BLOCKS";
    return counter->id == COUNTER_CALL_TIME ? ">CALLS" : ">COUNT";
}

struct profile_table {
    const struct model *model;
    const struct counter *counter;
    bool has_count, has_system_time;
    struct list system_times; /* struct function_profile */
    struct table table;
};

static bool has_count_column(const struct model *model, const struct counter *counter) {
    /* Blame counts acquisitions, which `lock:contended` does not. */
    if (counter->id == COUNTER_LOCK_BLAME)
        return model_counter(model, COUNTER_LOCK_COUNT)->is_recorded;
    return counter->id != COUNTER_CPU_SYSTEM &&
           (counter->unit != UNIT_COUNT || counter->id >= BUILT_IN_COUNTERS);
}

static struct profile_table new_profile_table(const struct model *model,
                                              const struct counter *counter,
                                              const char *kept_stdlib) {
    const struct counter *system = model_counter(model, COUNTER_CPU_SYSTEM);
    struct profile_table view = {model, counter, has_count_column(model, counter),
                                 counter->id == COUNTER_PERF_TICKS && system->is_recorded,
                                 .table = {{">SHARE", ">TOTAL", ">SELF"}, .indent = 2}};
    size_t column = 3;
    if (view.has_system_time) {
        view.system_times = function_profiles(model, system, VIEW_SELF, kept_stdlib);
        view.table.titles[column++] = ">SYSTEM";
    }
    if (view.has_count)
        view.table.titles[column++] = count_title(counter);
    if (counter->kind == COUNTER_LEVEL)
        view.table.titles[column++] = ">PEAK";
    view.table.titles[column] =
        view.has_system_time ? "FUNCTION, AND ITS HOTTEST LINE" : "FUNCTION";
    return view;
}

static void add_function(struct profile_table *view, const struct function_profile *function,
                         enum profile_view order) {
    const struct model *model = view->model;
    const struct counter *counter = view->counter;
    int64_t ranked = order == VIEW_SELF ? function->own.value : function->total;
    struct table_row row = {.cells = {format_share(ranked, counter->total.value),
                                      counter_text(model, counter, function->total),
                                      counter_text(model, counter, function->own.value)},
                            .style = order == VIEW_CALLERS ? STYLE_NAME : STYLE_PLAIN};
    size_t column = 3;
    if (view->has_system_time) {
        const struct function_profile *system = profile_like(&view->system_times, function);
        row.cells[column++] =
            system_time_text(model, system ? system->own.value : 0, function->own.value);
    }
    if (view->has_count)
        row.cells[column++] = format_count(function->own.count);
    if (counter->kind == COUNTER_LEVEL)
        row.cells[column++] = counter_text(model, counter, function->own.peak);
    bool is_cpu = counter->id == COUNTER_PERF_TICKS || counter->id == COUNTER_CPU_SYSTEM;
    row.cells[column] = is_cpu ? hot_function_text(function) : function_text(function, NULL, 0);
    table_add(&view->table, &row);
}

static void add_calls(struct table *table, const struct report *report,
                      const struct counter *counter, const struct list *calls, bool are_callers) {
    size_t shown = report->all ? SIZE_MAX : 8;
    LIST_EACH (const struct call_profile, call, calls) {
        if (call_at == shown) {
            table_note(table, text_format("    and %zu more", calls->count - shown));
            break;
        }
        struct table_row *row =
            table_note(table, text_format("  %s %s", are_callers ? "from" : "to",
                                          function_text(are_callers ? call->caller : call->callee,
                                                        call->file, call->line)));
        row->cells[0] = format_share(call->total, counter->total.value);
        row->cells[1] = counter_text(report->model, counter, call->total);
    }
}

static bool show_functions(const struct report *report, const struct counter *counter,
                           enum profile_view view, const char *pattern, size_t shown) {
    /* The counters from probes have no calling lines, so the standard library cannot be folded into
       those. */
    bool is_probed = counter->id == COUNTER_CALL_COUNT || counter->id == COUNTER_CALL_TIME;
    const char *kept_stdlib = report->shows_stdlib || is_probed ? "*" : pattern;
    struct list functions = function_profiles(report->model, counter, view, kept_stdlib);
    struct profile_table profile = new_profile_table(report->model, counter, kept_stdlib);
    size_t matches = 0;
    LIST_EACH (const struct function_profile, function, &functions) {
        if ((pattern && !name_matches(function->name, pattern)) || matches++ >= shown)
            continue;
        if (view == VIEW_CALLERS && matches > 1)
            table_note(&profile.table, "");
        if (view == VIEW_CALLERS)
            add_calls(&profile.table, report, counter, &function->callers, true);
        add_function(&profile, function, view);
        if (view == VIEW_CALLERS)
            add_calls(&profile.table, report, counter, &function->callees, false);
    }
    show_counter_heading(report->model, counter);
    table_print(&profile.table);
    screen_more(shown, matches, "function");
    if (matches && counter->kind == COUNTER_LEVEL)
        screen_say(
            STYLE_FAINT, 2,
            "PEAK adds up the peaks of a function's paths, which need not have come at once.");
    return matches > 0;
}

bool show_profile(const struct report *report, const struct counter *counter,
                  enum profile_view view, const char *function) {
    return show_functions(report, counter, view, function,
                          report_rows(report, view == VIEW_CALLERS ? 10 : 30));
}

void show_places(const struct report *report, const struct counter *counter) {
    struct list places = counter_places(report->model, counter);
    struct table table = {{">SHARE", ">AMOUNT", count_title(counter), "AT"}, .indent = 2};
    size_t shown = report_rows(report, 5);
    LIST_EACH (const struct place, place, &places)
        if (place_at < shown)
            TABLE_ADD(&table, format_share(place->value, counter->total.value),
                      counter_text(report->model, counter, place->value),
                      format_count(place->count), place_text_with_callers(place, screen_room(68)));
    show_counter_heading(report->model, counter);
    table_print(&table);
    screen_more(shown, places.count, "line");
}

static void show_own_counters(const struct report *report) {
    const struct list *counters = &report->model->own_counters.entries;
    size_t in_detail = report_rows(report, 5);
    struct table table = {{">AMOUNT", ">COUNT", "NAME"}, .indent = 2};
    LIST_EACH (const struct counter, counter, counters)
        if (counter_at < in_detail)
            show_places(report, counter);
        else
            TABLE_ADD(&table, format_count(counter->total.value),
                      format_count(counter->total.count), counter->name);
    if (table.rows.count)
        screen_heading("The program's other counters", "--counter NAME shows one by function");
    table_print(&table);
}

static void show_stopwatches(const struct model *model) {
    struct table table = {{">TOTAL", ">LAPS", ">MEAN", ">LONGEST", "CLOCK", "NAME"}, .indent = 2};
    LIST_EACH (const struct stopwatch, watch, &model->stopwatches.entries)
        TABLE_ADD(&table, format_duration(watch->total_ns), format_count(watch->laps),
                  format_duration(watch->laps > 0 ? watch->total_ns / watch->laps : 0),
                  format_duration(watch->longest_ns), stopwatch_clock_name(watch), watch->name);
    if (table.rows.count)
        screen_title("Stopwatches");
    table_print(&table);
}

void show_profiles(const struct report *report) {
    const struct model *model = report->model;
    const struct counter *time = model_counter(model, COUNTER_CALL_TIME);
    const struct counter *by_function[] = {
        time->is_recorded ? time : model_counter(model, COUNTER_CALL_COUNT),
        model_counter(model, COUNTER_PERF_TICKS)};
    for (size_t i = 0; i < sizeof by_function / sizeof by_function[0]; i++)
        if (by_function[i]->is_recorded)
            show_functions(report, by_function[i], VIEW_SELF, NULL, report_rows(report, 8));
    show_memory(report);
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->id >= BUILT_IN_COUNTERS && !counter->is_own && !counter->is_declared)
            show_places(report, counter);
    show_own_counters(report);
    show_stopwatches(model);
}
