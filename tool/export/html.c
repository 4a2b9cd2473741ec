/* One offline page: the files of html/, and after them the model as JSON, which their script turns
   into elements. No text of the program's ever passes through the HTML parser. */
#include "export/columns.h"

#include "analysis/flame.h"
#include "analysis/gaps.h"
#include "analysis/heap.h"
#include "analysis/naming.h"
#include "analysis/resident.h"
#include "base/json.h"
#include "base/text.h"
#include "view/report.h"

enum { CALLER_COLUMNS = 400, MOST_PLACES = 10 };

extern const char html_page[]; /* from html/page.S */

/* Both "</script>" and "<!--" would change where the element ends. */
static void write_inside_script(void *out, const char *json, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (json[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            putc_unlocked(json[i], out);
}

/* A page would hide control characters, or obey those that reorder text. */
static void write_text(yajl_gen json, const char *key, const char *text) {
    json_string(json, key, text ? text_for_terminal(text) : NULL);
}

/* ---- Findings ---- */

static void write_source_line(yajl_gen json, const struct place *place) {
    write_text(json, "function", place->function->name);
    write_text(json, "file", place->file);
    json_integer(json, "line", (int64_t)place->line);
    write_text(json, "via", place->library);
}

static void write_called_place(yajl_gen json, const struct place *place) {
    write_source_line(json, place);
    json_integer(json, "value", place->value);
    if (place->path->depth > 1)
        write_text(json, "callers", callers_text(place, CALLER_COLUMNS));
}

static void write_step(yajl_gen json, const struct finding_step *step) {
    write_text(json, "label", step->label);
    write_called_place(json, &step->place);
}

static void write_steps(yajl_gen json, const struct finding *finding) {
    JSON_OBJECTS(json, "steps", &finding->steps, write_step);
}

static void write_titled_finding(yajl_gen json, const struct finding *finding) {
    write_text(json, "kind", finding_kind_name(finding->kind));
    bool is_hint = kind_facts(finding->kind)->gravity >= GRAVITY_LEAK;
    write_text(json, "title", is_hint ? finding->title : finding_text(finding));
    write_text(json, "advice", finding->advice ? finding->advice : "");
    json_bool(json, "isFailure", !is_hint && !finding->is_warning);
    json_integer(json, "count", finding->count);
    if (finding->process)
        json_integer(json, "pid", finding->process->pid);
    write_steps(json, finding);
}

static void write_gap(yajl_gen json, const struct gap *gap) {
    write_text(json, "text", gap->text);
    json_bool(json, "hidesFaults", gap->hides_faults);
}

/* ---- Flame graphs ---- */

static void write_function(yajl_gen json, const struct function *function) {
    write_text(json, "function", function->name);
    write_text(json, "file", function->file);
    json_integer(json, "line", function->line);
}

/* Four numbers for each node, in pre-order: function, depth, own value, enum pp_node_flag. */
static void write_tree(yajl_gen json, const struct flame *node) {
    json_begin_array(json, "tree");
    while ((node = flame_next(node))) {
        yajl_gen_integer(json, (long long)node->function->id);
        yajl_gen_integer(json, node->depth);
        yajl_gen_integer(json, node->own.value);
        yajl_gen_integer(json, node->flags);
    }
    json_end_array(json);
}

static void write_counter(yajl_gen json, const struct model *model, const struct counter *counter) {
    static const char *const units[] = {[UNIT_COUNT] = "count",
                                        [UNIT_NANOSECONDS] = "time",
                                        [UNIT_BYTES] = "size",
                                        [UNIT_SAMPLES] = "samples"};
    write_text(json, "name", counter->name);
    write_text(json, "description",
               text_format("%s%s", *counter->description ? counter->description : counter->name,
                           estimate_note(counter->is_estimate)));
    json_bool(json, "isEstimate", counter->is_estimate);
    write_text(json, "unit", units[counter->unit]);
    json_bool(json, "isMaximum", counter->kind == COUNTER_MAXIMUM);
    json_integer(json, "total", counter->total.value);
    if (counter->kind == COUNTER_LEVEL)
        json_integer(json, "peak", counter->total.peak);
    write_tree(json, flame_build(model, counter));
}

static void write_counters(yajl_gen json, const struct export_request *request) {
    struct list counters = recorded_counters(request->model);
    json_integer(json, "sampleNs", request->model->sample_ns);
    JSON_OBJECTS(json, "functions", &request->model->functions.entries, write_function);
    json_begin_array(json, "counters");
    LIST_EACH (const struct counter, counter, &counters) {
        json_begin_object(json, NULL);
        json_bool(json, "isLeading", counter == leading_counter(request));
        write_counter(json, request->model, counter);
        json_end_object(json);
    }
    json_end_array(json);
}

/* ---- Descriptors ---- */

static void write_group(yajl_gen json, const struct descriptor_group *group) {
    write_source_line(json, &group->place);
    write_text(json, "verdict", verdict_name(group->verdict));
    json_integer(json, "suspicion", group->verdict);
    write_text(json, "kinds", descriptor_kinds_text(group->kinds));
    json_integer(json, "live", (int64_t)group->descriptors.count);
    json_integer(json, "opened", group->opened);
    json_integer(json, "closed", group->closed);
    json_integer(json, "oldest", group->oldest_age_ns);
    write_steps(json, leak_finding(group, &group->descriptors));
}

static void write_descriptor(yajl_gen json, const struct descriptor *descriptor) {
    json_integer(json, "pid", descriptor->process->pid);
    json_integer(json, "fd", descriptor->number);
    write_text(json, "kind", descriptor_kind_name(descriptor->kind));
    write_text(json, "target", descriptor->target);
    if (descriptor->state != PP_FD_OPEN)
        return;
    struct place place = place_of(descriptor->stack);
    json_integer(json, "age", descriptor_age_ns(descriptor));
    write_source_line(json, &place);
}

static void write_descriptors(yajl_gen json, const struct model *model) {
    struct list groups = descriptor_groups(model), descriptors = {0};
    LIST_EACH (const struct descriptor, descriptor, &model->descriptors)
        if (descriptor->state == PP_FD_OPEN || descriptor->state == PP_FD_UNSEEN)
            list_add(&descriptors, descriptor);
    JSON_OBJECTS(json, "sites", &groups, write_group);
    JSON_OBJECTS(json, "descriptors", &descriptors, write_descriptor);
}

/* ---- Locks ---- */

static int largest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct place *)a)->value, ((const struct place *)b)->value);
}

static void write_top_places(yajl_gen json, const char *key, const struct list *by_mode) {
    struct list places = {0};
    for (size_t mode = 0; mode < LOCK_MODES; mode++)
        list_add_all(&places, by_mode[mode]);
    list_sort(&places, largest_first);
    json_integer(json, text_format("%sCount", key), (int64_t)places.count);
    places.count = places.count < MOST_PLACES ? places.count : MOST_PLACES;
    JSON_OBJECTS(json, key, &places, write_called_place);
}

static void write_lock_class(yajl_gen json, const struct lock_class *lock_class) {
    const struct lock_totals *totals = &lock_class->totals;
    struct contention contention = contention_of(lock_class);
    write_text(json, "name", lock_class->name);
    write_text(json, "type", lock_kind_name(lock_class->kind));
    json_integer(json, "count", lock_class->lock_count);
    if (!lock_class->has_only_waits || lock_class->is_condition) {
        json_integer(json, "locked", totals->locked);
        json_integer(json, "hold", totals->hold_ns);
    }
    json_integer(json, "contended", totals->contended);
    json_integer(json, "timedOut", totals->timed_out);
    json_integer(json, "wait", totals->wait_ns);
    json_integer(json, "longestWait", totals->longest_wait_ns);
    json_integer(json, "unheld", contention.unheld_ns);
    write_top_places(json, "blamed", contention.blamed);
    write_top_places(json, "waiters", contention.waiters);
    write_top_places(json, "holders", contention.holders);
}

/* ---- Memory ---- */

static void write_heap_site(yajl_gen json, const struct heap_site *site) {
    write_called_place(json, &site->place);
    write_text(json, "verdict", heap_verdict_name(site->verdict));
    json_integer(json, "suspicion", site->verdict);
    json_integer(json, "blocks", site->place.count);
}

static void write_memory(yajl_gen json, const struct model *model) {
    struct list sites = heap_sites(model);
    JSON_OBJECTS(json, "heapSites", &sites, write_heap_site);
    struct resident resident = resident_of_all(model);
    json_begin_array(json, "resident");
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++) {
        if (!resident.parts[part])
            continue;
        json_begin_object(json, NULL);
        write_text(json, "what", resident_part_text(part));
        json_integer(json, "bytes", resident.parts[part]);
        json_end_object(json);
    }
    json_end_array(json);
}

/* ---- Processes ---- */

static void write_history(yajl_gen json, const struct history *history) {
    json_integer(json, "slotNs", history->slot_ns);
    json_begin_array(json, "history");
    for (size_t i = 0; i < history->slot_count; i++) {
        json_begin_array(json, NULL);
        json_integer(json, NULL, history->slots[i].last);
        json_integer(json, NULL, history->slots[i].highest);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_process(yajl_gen json, const struct process *process) {
    json_integer(json, "pid", process->pid);
    json_integer(json, "rank", process->rank);
    write_text(json, "program", process->program);
    write_text(json, "command", process->command);
    write_text(json, "host", process->host);
    write_text(json, "state", process_state_name(process->state));
    json_integer(json, "startedMs", process->started_realtime_ns / NS_PER_MS);
    json_integer(json, "duration", process->duration_ns);
    json_integer(json, "live", process_total(process, COUNTER_FD_LIVE).value);
    json_integer(json, "wait", process_total(process, COUNTER_LOCK_WAIT).value);
    write_history(json, &process->history);
    json_integer(json, "heapSlotNs", process->memory.slot_ns);
    json_begin_array(json, "heapHistory");
    for (size_t i = 0; i < process->memory.moment_count; i++)
        json_integer(json, NULL, process->memory.whole.levels[i]);
    json_end_array(json);
}

static void write_stopwatch(yajl_gen json, const struct stopwatch *stopwatch) {
    write_text(json, "name", stopwatch->name);
    write_text(json, "clock", stopwatch_clock_name(stopwatch));
    json_integer(json, "laps", stopwatch->laps);
    json_integer(json, "total", stopwatch->total_ns);
    json_integer(json, "longest", stopwatch->longest_ns);
}

static void write_report(yajl_gen json, const struct export_request *request) {
    const struct model *model = request->model;
    struct list findings = find_all(model), gaps = find_gaps(model);
    struct list locks = ranked_lock_classes(model, &(struct lock_filter){0});
    struct list conditions = ranked_conditions(model, &(struct lock_filter){0});
    write_text(json, "version", PROFPLUG_VERSION);
    write_text(json, "title", title_text(model));
    JSON_OBJECTS(json, "findings", &findings, write_titled_finding);
    JSON_OBJECTS(json, "gaps", &gaps, write_gap);
    write_counters(json, request);
    write_descriptors(json, model);
    write_memory(json, model);
    JSON_OBJECTS(json, "locks", &locks, write_lock_class);
    JSON_OBJECTS(json, "conditions", &conditions, write_lock_class);
    JSON_OBJECTS(json, "stopwatches", &model->stopwatches.entries, write_stopwatch);
    JSON_OBJECTS(json, "processes", &model->processes, write_process);
}

void export_html(const struct export_request *request) {
    fprintf(request->out, "%s<script id=\"data\" type=\"application/json\">", html_page);
    yajl_gen json = json_open_through(write_inside_script, request->out);
    json_begin_object(json, NULL);
    write_report(json, request);
    json_end_object(json);
    json_close(json);
    fputs("</script>\n", request->out);
}
