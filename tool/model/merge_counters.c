/* Calls, time, CPU, heap, and the program's own counters and stopwatches. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <profplug.h>
#include <string.h>
#include <sys/param.h>

void charge_path(struct model *model, struct path *path, struct process *process, size_t counter_id,
                 struct amount amount) {
    const struct counter *counter = model->counters.items[counter_id];
    amount_add(amount_in(&model->paths, &path->charges, counter), amount, counter->kind);
    if (!counter->is_own)
        amount_add(amount_in(&model->paths, &process->totals, counter), amount, counter->kind);
}

static bool is_worth_charging(const struct merge *merge, size_t counter_id, struct amount amount) {
    return !amount_is_zero(amount) &&
           ((const struct counter *)merge->model->counters.items[counter_id])->is_recorded;
}

void merge_charge(struct merge *merge, pp_ref node, size_t counter_id, struct amount amount) {
    if (is_worth_charging(merge, counter_id, amount) && merge_selects_node(merge, node))
        charge_path(merge->model, resolve_path(&merge->resolver, node), merge->process, counter_id,
                    amount);
}

static struct counter *counter_called(const struct model *model, const char *name) {
    LIST_EACH (struct counter, counter, &model->counters)
        if (strcmp(counter->name, name) == 0)
            return counter;
    return NULL;
}

static struct counter *add_counter(struct merge *merge, const struct recorded_counter *recorded) {
    static const enum unit units[] = {[PP_UNIT_COUNT] = UNIT_COUNT,
                                      [PP_UNIT_BYTES] = UNIT_BYTES,
                                      [PP_UNIT_NANOSECONDS] = UNIT_NANOSECONDS};
    static const enum counter_kind kinds[] = {[PP_COUNTER_SUM] = COUNTER_SUM,
                                              [PP_COUNTER_LEVEL] = COUNTER_LEVEL,
                                              [PP_COUNTER_MAXIMUM] = COUNTER_MAXIMUM,
                                              [PP_COUNTER_AT_PEAK] = COUNTER_MOMENT,
                                              [PP_COUNTER_AT_EXIT] = COUNTER_MOMENT};
    struct counter counter = {
        .name = resolve_text(&merge->resolver, recorded->name),
        .description = resolve_text(&merge->resolver, recorded->description),
        .word = resolve_text(&merge->resolver, recorded->word),
        .id = merge->model->counters.count,
        .unit = recorded->unit <= PP_UNIT_NANOSECONDS ? units[recorded->unit] : UNIT_COUNT,
        .kind = kinds[recorded->kind],
    };
    counter.is_declared = strcmp(counter.word, "track") == 0;
    LIST_EACH (const struct process, earlier, &merge->model->processes)
        counter.is_partial |= earlier != merge->process && !counts_if_used(earlier, &counter);
    list_add(&merge->model->counters, POOL_COPY(counter));
    return merge->model->counters.items[counter.id];
}

void merge_counter_descriptions(struct merge *merge) {
    struct list described = recording_counters(merge->recording);
    struct map kept = {.entries.pool = merge->recording->pool};
    LIST_EACH (const struct recorded_counter, recorded, &described) {
        if (!recorded->name || !*recorded->name || recorded->kind > PP_COUNTER_AT_EXIT)
            continue;
        struct counter *counter = counter_called(merge->model, recorded->name);
        struct described_counter wanted = {counter ? counter : add_counter(merge, recorded),
                                           recorded->resource, recorded->kind};
        wanted.counter->is_estimate |= recorded->is_estimate;
        MAP_INTERN(&kept, &wanted, resource);
    }
    merge->kept = kept.entries;
}

static inline void charge_if_recorded(struct merge *merge, struct path *path, size_t counter_id,
                                      struct amount amount) {
    if (is_worth_charging(merge, counter_id, amount))
        charge_path(merge->model, path, merge->process, counter_id, amount);
}

static void merge_node(struct merge *merge, const struct pp_node *node) {
    pp_ref ref = recording_ref(merge->recording, node);
    int64_t calls = (int64_t)node->calls, cpu_ns = (int64_t)node->cpu_ns;
    int64_t time_ns = node->own_ticks ? recording_ns(merge->recording, node->own_ticks) : 0;
    if (!calls && !cpu_ns && !time_ns && !node->flags)
        return;
    struct path *path = resolve_path(&merge->resolver, ref);
    struct thread *thread = merge_thread_at(merge, node->thread);
    if (!thread && merge->model->selection.thread)
        return;
    charge_if_recorded(merge, path, COUNTER_CALL_COUNT, (struct amount){calls, calls, 0});
    if (merge->process->words & PP_WORD_TIME)
        charge_if_recorded(merge, path, COUNTER_CALL_TIME, (struct amount){calls, time_ns, 0});
    charge_if_recorded(merge, path, COUNTER_PERF_TICKS, (struct amount){0, cpu_ns, 0});
    if (!thread)
        return;
    thread->calls += calls;
    thread->time_ns += time_ns;
    thread->cpu_ns += cpu_ns;
    if (!thread->start && node->function && path->depth == 1)
        thread->start = path->frame->function;
}

/* If the program gave its counter the name of a built-in one, the name gets the prefix "own.". */
static size_t own_counter_id(struct merge *merge, const char *name) {
    struct model *model = merge->model;
    LIST_EACH (const struct counter, other, &model->counters)
        if (!other->is_own && strcmp(name, other->name) == 0)
            name = text_format("own.%s", name);
    struct counter wanted = {resolve_text(&merge->resolver, name),
                             "The program's own counter",
                             "on",
                             .id = model->counters.count,
                             .is_own = true,
                             .is_recorded = true};
    const struct counter *counter = MAP_INTERN(&model->own_counters, &wanted, description);
    if (counter->id == model->counters.count)
        list_add(&model->counters, counter);
    return counter->id;
}

static void merge_tally(struct merge *merge, struct pp_tally tally) {
    struct amount sum = {(int64_t)tally.count, tally.value, 0};
    struct amount largest = {sum.count, tally.largest, 0};
    const char *own_name = recording_string(merge->recording, tally.resource);
    if (own_name)
        merge_charge(merge, tally.node, own_counter_id(merge, own_name), sum);
    /* A tally of descriptors need not keep a value, only a count. */
    if (tally.resource == PP_DESCRIPTORS)
        sum.value = sum.count;
    LIST_EACH (const struct described_counter, kept, &merge->kept)
        if (kept->resource == tally.resource && kept->kind != PP_COUNTER_LEVEL &&
            kept->kind != PP_COUNTER_AT_PEAK)
            merge_charge(merge, tally.node, kept->counter->id,
                         kept->kind == PP_COUNTER_MAXIMUM ? largest : sum);
}

struct batched {
    int64_t gauge, count, bytes;
};

/* What the threads' batches have yet to add to each gauge. */
static struct map batched_changes(const struct recording *recording) {
    struct map sums = {.entries.pool = recording->pool};
    LIST_EACH (const struct pp_heap_batch, batch, &recording->records[PP_HEAP_BATCH])
        for (size_t i = 0; i < PP_HEAP_BATCH_SLOTS; i++) {
            struct pp_heap_change change = batch->slots[i];
            struct batched *sum =
                MAP_INTERN(&sums, (&(struct batched){.gauge = change.gauge}), count);
            sum->count += change.count;
            sum->bytes += change.bytes;
        }
    return sums;
}

/* FD_LIVE takes only its peak from here. Its value comes from the descriptors themselves, so that
   the two agree even when the process is running, or was killed between two writes. */
static void merge_gauge(struct merge *merge, struct pp_gauge gauge, const struct batched *batched) {
    struct amount level = {gauge.count, gauge.level.value, gauge.level.peak};
    if (batched) /* a running thread may be emptying its batch */
        level = (struct amount){MAX(0, level.count + batched->count),
                                MAX(0, level.value + batched->bytes),
                                MAX(level.peak, level.value + batched->bytes)};
    struct amount peak = {.peak = level.peak};
    if (gauge.resource == PP_THREADS && level.value > 0 && merge_selects_node(merge, gauge.node)) {
        struct unjoined_threads unjoined = {resolve_path(&merge->resolver, gauge.node),
                                            level.value};
        list_add(&merge->process->unjoined, POOL_COPY(unjoined));
    }
    struct amount at_peak = gauge.last_peak < merge->recording->header.heap.peak
                                ? (struct amount){MAX(0, gauge.count), MAX(0, gauge.level.value), 0}
                                : (struct amount){gauge.count_at_peak, gauge.value_at_peak, 0};
    LIST_EACH (const struct described_counter, kept, &merge->kept)
        if (kept->resource == gauge.resource && kept->kind == PP_COUNTER_LEVEL)
            merge_charge(merge, gauge.node, kept->counter->id,
                         kept->counter->id == COUNTER_FD_LIVE ? peak : level);
        else if (kept->resource == gauge.resource && kept->kind == PP_COUNTER_AT_PEAK)
            merge_charge(merge, gauge.node, kept->counter->id, at_peak);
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

void merge_peak(struct merge *merge, const struct counter *counter, int64_t peak) {
    amount_in(&merge->model->paths, &merge->process->totals, counter)->peak = peak;
}

static void set_peak(struct merge *merge, enum counter_id id, int64_t peak) {
    merge_peak(merge, model_counter(merge->model, id), peak);
}

void read_descriptor_tallies(struct merge *merge) {
    struct objalloc *pool = merge->descriptor_tallies.pool = merge->recording->pool;
    RECORD_EACH (struct pp_tally, tally, merge->recording, PP_TALLY)
        if (tally->resource == PP_DESCRIPTORS)
            list_add(&merge->descriptor_tallies,
                     memcpy(pool_alloc(pool, sizeof *tally), tally, sizeof *tally));
}

void merge_counters(struct merge *merge) {
    const struct recording *recording = merge->recording;
    RECORD_EACH (struct pp_node, node, recording, PP_NODE)
        merge_node(merge, node);
    RECORD_EACH (struct pp_tally, tally, recording, PP_TALLY)
        if (tally->resource != PP_DESCRIPTORS)
            merge_tally(merge, *tally);
    LIST_EACH (const struct pp_tally, tally, &merge->descriptor_tallies)
        merge_tally(merge, *tally);
    struct map batched = batched_changes(recording);
    RECORD_EACH (struct pp_gauge, gauge, recording, PP_GAUGE) {
        int64_t ref = recording_ref(recording, gauge);
        merge_gauge(merge, *gauge, map_find(&batched, &ref, sizeof ref));
    }
    LIST_EACH (const struct pp_stopwatch, stopwatch, &recording->records[PP_STOPWATCH])
        merge_stopwatch(merge, stopwatch);
    set_peak(merge, COUNTER_FD_LIVE, recording->header.descriptors.peak);
    set_peak(merge, COUNTER_THREAD_LIVE, recording->header.unjoined_threads.peak);
    set_peak(merge, COUNTER_MEM_LIVE, recording->header.heap.peak);
    set_peak(merge, COUNTER_MAP_LIVE, recording->header.mapped.peak);
}
