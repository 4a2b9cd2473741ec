/* Each process's own figures. Peaks are only ever given here, since they do not add up. */
#include "export/html.h"

#include "analysis/fleet.h"

#include <sys/param.h>

static void write_histories(yajl_gen json, const struct process *process) {
    const struct history *history = &process->history;
    json_integer(json, "slotNs", history->slot_ns);
    json_begin_array(json, "history");
    for (size_t i = 0; i < history->slot_count; i++) {
        json_begin_array(json, NULL);
        json_integer(json, NULL, history->slots[i].last);
        json_integer(json, NULL, history->slots[i].highest);
        json_end_array(json);
    }
    json_end_array(json);
    json_integer(json, "heapStartNs", process->memory.history_start_ns);
    json_integer(json, "heapSlotNs", process->memory.slot_ns);
    json_begin_array(json, "heapHistory");
    for (size_t i = 0; i < process->memory.moment_count; i++)
        json_integer(json, NULL, process->memory.whole.levels[i]);
    json_end_array(json);
}

struct leaks {
    const struct process *process;
    int64_t count;
};

static struct leaks *leaks_of(struct map *all, const struct process *process) {
    struct leaks wanted = {.process = process};
    return MAP_INTERN(all, &wanted, count);
}

/* The descriptors that the findings of leaks are about, by process. */
static struct map count_leaks(const struct model *model) {
    struct map all = {0};
    struct list groups = descriptor_groups(model);
    LIST_EACH (const struct descriptor_group, group, &groups)
        LIST_EACH (const struct descriptor, descriptor, &group->descriptors)
            leaks_of(&all, descriptor->process)->count += group->verdict >= VERDICT_LEFT_OPEN;
    return all;
}

static int64_t unfinished_wait_ns(const struct process *process) {
    int64_t ns = 0;
    LIST_EACH (const struct thread, thread, &process->threads)
        if (thread_awaits_lock(thread))
            ns += MAX(0, claim_age_ns(thread, thread->awaited));
    return ns;
}

static void write_figures(yajl_gen json, const struct model *model,
                          const struct fleet_member *member) {
    json_begin_object(json, "counters");
    LIST_EACH (const struct counter, counter, &model->counters) {
        if (!counter->is_recorded || counter->is_own)
            continue;
        json_begin_object(json, counter->name);
        json_integer(json, "value", member->totals[counter->id].value);
        json_integer(json, "peak", member->totals[counter->id].peak);
        json_bool(json, "isOutlier", member->is_outlier[counter->id]);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_process(yajl_gen json, const struct process *process) {
    json_integer(json, "pid", process->pid);
    json_integer(json, "rank", process->rank);
    html_text(json, "command", process->command);
    html_text(json, "host", process->host);
    html_text(json, "state", process_state_name(process->state));
    json_integer(json, "startedMs", process->started_realtime_ns / NS_PER_MS);
    json_integer(json, "duration", process->duration_ns);
    json_integer(json, "unfinishedWait", unfinished_wait_ns(process));
    write_histories(json, process);
}

void html_processes(yajl_gen json, const struct model *model) {
    struct fleet fleet = fleet_of(model, BY_PROCESS);
    struct map leaks = count_leaks(model);
    json_begin_array(json, "processes");
    LIST_EACH (const struct fleet_member, member, &fleet.members) {
        const struct process *process = member->processes.items[0];
        json_begin_object(json, NULL);
        write_process(json, process);
        write_figures(json, model, member);
        json_integer(json, "leaked", leaks_of(&leaks, process)->count);
        json_end_object(json);
    }
    json_end_array(json);
}
