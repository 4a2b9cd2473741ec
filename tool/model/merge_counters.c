/* Calls, time, CPU, heap, and the program's own counters and stopwatches. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <profplug.h>
#include <string.h>
#include <sys/param.h>

void merge_charge(struct merge *merge, pp_ref node, size_t counter_id, struct amount amount) {
    const struct counter *counter = merge->model->counters.items[counter_id];
    if (amount_is_zero(amount) || !counter->is_recorded || !merge_selects_node(merge, node))
        return;
    struct charge **link = &resolve_path(&merge->resolver, node)->charges;
    while (*link && (*link)->counter != counter)
        link = &(*link)->next;
    if (!*link) {
        *link = NEW(struct charge);
        (*link)->counter = counter;
    }
    amount_add(&(*link)->amount, amount, counter->kind);
    amount.peak = 0; /* a process's peak is in its header */
    if (counter_id < BUILT_IN_COUNTERS)
        amount_add(&merge->process->totals[counter_id], amount, counter->kind);
}

static void merge_node(struct merge *merge, const struct pp_node *node) {
    pp_ref ref = recording_ref(merge->recording, node);
    int64_t calls = (int64_t)node->calls, cpu_ns = (int64_t)node->cpu_ns;
    int64_t time_ns = recording_ns(merge->recording, node->own_ticks);
    if (!calls && !cpu_ns && !time_ns && !node->flags)
        return;
    const struct path *path = resolve_path(&merge->resolver, ref);
    merge_charge(merge, ref, COUNTER_CALL_COUNT, (struct amount){calls, calls, 0});
    if (merge->process->words & PP_WORD_TIME)
        merge_charge(merge, ref, COUNTER_CALL_TIME, (struct amount){calls, time_ns, 0});
    merge_charge(merge, ref, COUNTER_PERF_TICKS, (struct amount){0, cpu_ns, 0});

    struct thread *thread = merge_thread_of(merge, ref);
    if (!thread)
        return;
    thread->calls += calls;
    thread->time_ns += time_ns;
    thread->cpu_ns += cpu_ns;
    if (!thread->start && node->function && path->depth == 1)
        thread->start = path->frame->function;
}

/* One that the program named after a built-in counter gets a prefix. */
static size_t own_counter_id(struct merge *merge, const char *name) {
    struct model *model = merge->model;
    for (enum counter_id id = 0; id < BUILT_IN_COUNTERS; id++)
        if (strcmp(name, model_counter(model, id)->name) == 0)
            name = text_format("own.%s", name);
    struct counter wanted = {resolve_text(&merge->resolver, name), "The program's own counter",
                             "on", .id = model->counters.count, .is_recorded = true};
    const struct counter *counter = MAP_INTERN(&model->own_counters, &wanted, description);
    if (counter->id == model->counters.count)
        list_add(&model->counters, counter);
    return counter->id;
}

static void merge_tally(struct merge *merge, const struct pp_tally *tally) {
    struct amount amount = {(int64_t)tally->count, tally->value, 0};
    const char *name = recording_string(merge->recording, tally->resource);
    if (tally->resource == PP_DESCRIPTORS) {
        merge_charge(merge, tally->node, COUNTER_FD_USED,
                     (struct amount){amount.count, amount.count, 0});
    } else if (tally->resource == PP_HEAP) {
        merge_charge(merge, tally->node, COUNTER_MEM_TOTAL, amount);
        merge_charge(merge, tally->node, COUNTER_MEM_MAX,
                     (struct amount){amount.count, tally->largest, 0});
    } else if (name) {
        merge_charge(merge, tally->node, own_counter_id(merge, name), amount);
    }
}

/* FD_LIVE takes only its peak from here. Its value comes from the descriptors themselves, so that
   the two agree even when the process is running, or was killed between two writes. */
static void merge_gauge(struct merge *merge, const struct pp_gauge *gauge) {
    struct pp_level level = gauge->level;
    if (gauge->resource == PP_DESCRIPTORS)
        merge_charge(merge, gauge->node, COUNTER_FD_LIVE, (struct amount){.peak = level.peak});
    else if (gauge->resource == PP_HEAP)
        merge_charge(merge, gauge->node, COUNTER_MEM_LIVE,
                     (struct amount){gauge->count, level.value, level.peak});
}

static int64_t stopwatch_ns(const struct merge *merge, uint32_t clock, uint64_t reading) {
    return clock == PROFPLUG_TICKS ? recording_ns(merge->recording, (int64_t)reading)
                                   : (int64_t)reading;
}

static void merge_stopwatch(struct merge *merge, const struct pp_stopwatch *record) {
    struct stopwatch wanted = {resolve_string(&merge->resolver, record->name),
                               .clock = record->clock};
    struct stopwatch *stopwatch = MAP_INTERN(&merge->model->stopwatches, &wanted, laps);
    stopwatch->laps += (int64_t)record->laps;
    stopwatch->total_ns += stopwatch_ns(merge, record->clock, record->total);
    stopwatch->longest_ns =
        MAX(stopwatch->longest_ns, stopwatch_ns(merge, record->clock, record->longest));
}

void merge_counters(struct merge *merge) {
    const struct recording *recording = merge->recording;
    LIST_EACH (const struct pp_node, node, &recording->records[PP_NODE])
        merge_node(merge, node);
    LIST_EACH (const struct pp_tally, tally, &recording->records[PP_TALLY])
        merge_tally(merge, tally);
    LIST_EACH (const struct pp_gauge, gauge, &recording->records[PP_GAUGE])
        merge_gauge(merge, gauge);
    LIST_EACH (const struct pp_stopwatch, stopwatch, &recording->records[PP_STOPWATCH])
        merge_stopwatch(merge, stopwatch);
    merge->process->totals[COUNTER_FD_LIVE].peak = recording->header.descriptors.peak;
    merge->process->totals[COUNTER_MEM_LIVE].peak = recording->header.heap.peak;
}
