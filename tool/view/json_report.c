/* `profplug report --json`. docs/reports.md lists the members. */
#include "view/json_parts.h"

#include "analysis/caveats.h"

/* ---- Processes and counters ---- */

static void write_totals(yajl_gen json, const struct counter *counter, struct amount total,
                         size_t processes) {
    json_begin_object(json, counter->name);
    json_integer(json, "total", total.value);
    json_integer(json, "count", total.count);
    if (counter->kind == COUNTER_LEVEL)
        json_integer(json, "peak", total.peak);
    if (processes > 1 && (counter->kind == COUNTER_LEVEL || counter->id == COUNTER_MEM_PEAK))
        json_bool(json, "peaks_summed", true);
    if (counter->is_estimate)
        json_bool(json, "estimated", true);
    json_end_object(json);
}

static void write_counters(yajl_gen json, const struct model *model) {
    json_begin_object(json, "counters");
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_recorded)
            write_totals(json, counter, counter->total, model->processes.count);
    json_end_object(json);
    json_integer(json, "sample_ns", model->sample_ns);
}

/* Writes the counters of `process`, or those of `member` if that is NULL. */
static void write_share(yajl_gen json, const struct model *model, const struct process *process,
                        const struct fleet_member *member) {
    json_begin_object(json, "counters");
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_recorded && !counter->is_own)
            write_totals(json, counter,
                         process ? process_total(process, counter->id)
                                 : member->totals[counter->id],
                         process ? 1 : member->processes.count);
    json_end_object(json);
}

static void write_thread(yajl_gen json, const struct thread *thread) {
    json_integer(json, "tid", thread->tid);
    json_string(json, "name", thread->name);
    json_string(json, "start", thread->start ? thread->start->name : NULL);
    json_integer(json, "threads", thread->thread_count);
    json_bool(json, "finished", thread->is_finished);
    json_integer(json, "calls", thread->calls);
    json_integer(json, "time_ns", thread->time_ns);
    json_integer(json, "cpu_ns", thread->cpu_ns);
    json_integer(json, "wait_ns", thread->wait_ns);
    if (thread->process->words & PP_WORD_WALL)
        write_causes(json, thread->wall_ns);
    if (!thread->creator)
        return;
    struct place creator = place_of(thread->creator);
    json_begin_object(json, "creator");
    write_place(json, &creator);
    json_end_object(json);
}

static void write_process(yajl_gen json, const struct model *model, const struct process *process) {
    json_begin_object(json, NULL);
    write_process_facts(json, process);
    json_bool(json, "running", process->state == PROCESS_RUNNING);
    json_integer(json, "parent_pid", process->parent_pid);
    json_integer(json, "rank", process->rank);
    json_string(json, "options", process->options);
    json_string(json, "recording", process->file);
    json_integer(json, "started_ns", process->started_realtime_ns);
    json_integer(json, "duration_ns", process->duration_ns);
    write_share(json, model, process, NULL);
    write_process_memory(json, process);
    JSON_OBJECTS(json, "threads", &process->threads, write_thread);
    json_end_object(json);
}

static void write_outlier(yajl_gen json, const struct outlier *outlier) {
    json_string(json, "name", outlier->member->name);
    json_string(json, "counter", outlier->counter->name);
    json_integer(json, "value", outlier->value);
    json_integer(json, "median", outlier->median);
}

static void write_fleet(yajl_gen json, const struct report *report) {
    struct fleet fleet = fleet_of(report->model, report->grouping);
    json_begin_array(json, "groups");
    LIST_EACH (const struct fleet_member, member, &fleet.members) {
        if (report->grouping == BY_PROCESS)
            break;
        json_begin_object(json, NULL);
        json_string(json, "name", member->name);
        json_integer(json, "processes", (int64_t)member->processes.count);
        write_share(json, report->model, NULL, member);
        json_end_object(json);
    }
    json_end_array(json);
    JSON_OBJECTS(json, "outliers", &fleet.outliers, write_outlier);
}

static void write_stopwatch(yajl_gen json, const struct stopwatch *stopwatch) {
    json_string(json, "name", stopwatch->name);
    json_string(json, "clock", stopwatch_clock_name(stopwatch));
    json_integer(json, "laps", stopwatch->laps);
    json_integer(json, "total_ns", stopwatch->total_ns);
    json_integer(json, "longest_ns", stopwatch->longest_ns);
}

/* ---- Descriptors ---- */

static void write_descriptors(yajl_gen json, const char *key, const struct model *model,
                              unsigned states) {
    json_begin_array(json, key);
    LIST_EACH (const struct descriptor, descriptor, &model->descriptors) {
        if (!(states & 1U << descriptor->state))
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "fd", descriptor->number);
        json_integer(json, "pid", descriptor->process->pid);
        json_string(json, "kind", descriptor_kind_name(descriptor->kind));
        json_string(json, "target", descriptor->target);
        if (descriptor->socket_state)
            json_string(json, "socket_state", descriptor->socket_state);
        if (descriptor->state == PP_FD_OPEN || descriptor->has_path) {
            struct place place = place_of(descriptor->stack);
            write_stack(json, descriptor->stack);
            write_place(json, &place);
        }
        if (descriptor->state == PP_FD_OPEN) {
            json_integer(json, "tid", descriptor->tid);
            json_integer(json, "age_ns", descriptor_age_ns(descriptor));
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_site(yajl_gen json, const struct descriptor_group *group) {
    write_place(json, &group->place);
    json_string(json, "verdict", verdict_name(group->verdict));
    json_integer(json, "live", (int64_t)group->descriptors.count);
    json_integer(json, "opened", group->opened);
    json_integer(json, "closed", group->closed);
    json_integer(json, "oldest_ns", group->oldest_age_ns);
    json_begin_array(json, "closed_in");
    write_places(json, &group->closers, "count", NULL);
    json_end_array(json);
}

static void write_handle(yajl_gen json, const struct descriptor *handle) {
    struct place place = place_of(handle->stack);
    json_string(json, "value", handle->target);
    json_integer(json, "pid", handle->process->pid);
    write_stack(json, handle->stack);
    write_place(json, &place);
    json_integer(json, "tid", handle->tid);
    json_integer(json, "age_ns", descriptor_age_ns(handle));
}

static void write_resources(yajl_gen json, const struct model *model) {
    json_begin_array(json, "resources");
    LIST_EACH (const struct resource, resource, &model->resources.entries) {
        struct list sites = resource_groups(model, resource);
        json_begin_object(json, NULL);
        json_string(json, "name", resource->name);
        JSON_OBJECTS(json, "sites", &sites, write_site);
        JSON_OBJECTS(json, "handles", &resource->handles, write_handle);
        json_end_object(json);
    }
    json_end_array(json);
}

/* ---- The whole ---- */

static void write_caveat(yajl_gen json, const struct caveat *caveat) {
    json_string(json, "kind", caveat->kind);
    json_integer(json, "count", caveat->count);
    json_string(json, "message", caveat->text);
}

void show_json(const struct report *report) {
    const struct model *model = report->model;
    struct list found = find_problems(model), problems = {0}, exhaustions = {0};
    LIST_EACH (const struct finding, finding, &found)
        list_add(finding->kind == FINDING_EXHAUSTION ? &exhaustions : &problems, finding);
    struct list warnings = find_warnings(model);
    struct list sites = descriptor_groups(model), caveats = find_caveats(model);
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_begin_array(json, "processes");
    LIST_EACH (const struct process, process, &model->processes)
        write_process(json, model, process);
    json_end_array(json);
    write_counters(json, model);
    JSON_OBJECTS(json, "problems", &problems, write_finding);
    JSON_OBJECTS(json, "warnings", &warnings, write_finding);
    JSON_OBJECTS(json, "exhaustions", &exhaustions, write_finding);
    write_descriptors(json, "descriptors", model, 1U << PP_FD_OPEN);
    write_descriptors(json, "unseen_descriptors", model, 1U << PP_FD_UNSEEN);
    write_descriptors(json, "earlier_descriptors", model,
                      1U << PP_FD_INHERITED | 1U << PP_FD_UNCOUNTED);
    JSON_OBJECTS(json, "descriptor_sites", &sites, write_site);
    write_heap_sites(json, model);
    write_resources(json, model);
    write_locks(json, report);
    write_thread_groups(json, model);
    JSON_OBJECTS(json, "stopwatches", &model->stopwatches.entries, write_stopwatch);
    write_fleet(json, report);
    JSON_OBJECTS(json, "missing", &caveats, write_caveat);
    json_end_object(json);
    json_close(json);
}
