#include "model/merge.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "model/blind_spots.h"
#include "model/lock_wrappers.h"
#include "model/shared_locks.h"
#include "reader/locate.h"
#include "symbols/core_file.h"

#include <profplug.h>
#include <string.h>
#include <sys/param.h>

static const struct {
    struct counter counter;
    uint32_t words;
} built_in[] = {
#define COUNTER(name, words, word, unit, kind, description)                                        \
    {{#name, description, word, COUNTER_##name, unit, kind, .total = {0}}, words},
#include "model/counters.def"
};

struct model *model_create(const struct selection *selection) {
    struct model *model = NEW(struct model);
    if (selection)
        model->selection = *selection;
    model->root = NEW(struct path);
    list_add(&model->paths.entries, model->root);
    for (size_t id = 0; id < BUILT_IN_COUNTERS; id++) {
        struct counter *counter = NEW(struct counter);
        *counter = built_in[id].counter;
        list_add(&model->counters, counter);
    }
    return model;
}

const struct counter *model_counter(const struct model *model, enum counter_id id) {
    return model->counters.items[id];
}

const struct counter *model_find_counter(const struct model *model, const char *name) {
    const struct counter *similar = NULL;
    LIST_EACH (const struct counter, counter, &model->counters) {
        if (strcmp(counter->name, name) == 0)
            return counter;
        if (!similar && strcasecmp(counter->name, name) == 0)
            similar = counter;
    }
    return similar;
}

int64_t model_shown_value(const struct model *model, const struct counter *counter, int64_t value) {
    return counter->unit == UNIT_SAMPLES ? whole_number((double)value * (double)model->sample_ns)
                                         : value;
}

enum unit shown_unit(const struct counter *counter) {
    return counter->unit == UNIT_SAMPLES ? UNIT_NANOSECONDS : counter->unit;
}

const char *stopwatch_clock_name(const struct stopwatch *stopwatch) {
    static const char *const names[] = {
        [PROFPLUG_WALL] = "wall", [PROFPLUG_TICKS] = "ticks", [PROFPLUG_CPU] = "cpu"};
    return stopwatch->clock < sizeof names / sizeof *names ? names[stopwatch->clock] : "unknown";
}

static void describe_core(struct process *process, const struct core_file *core) {
    const struct core_thread *first = core->threads.items[0];
    const char *signal_name = sigabbrev_np(core->signal);
    process->is_from_core = true;
    if (core->signal && signal_name)
        process->reason = text_format("SIG%s in thread %d", signal_name, first->tid);
}

static struct process *describe_process(struct resolver *resolver) {
    const struct recording *recording = resolver->recording;
    const struct pp_header *header = &recording->header;
    struct process *process = NEW(struct process);
    *process = (struct process){
        .file = recording->file,
        .program = resolve_string(resolver, header->program),
        .command = resolve_string(resolver, header->command),
        .host = resolve_string(resolver, header->host),
        .kernel = resolve_string(resolver, header->kernel),
        .processor = resolve_string(resolver, header->processor),
        .writer_version = resolve_string(resolver, header->writer_version),
        .options = resolve_string(resolver, header->options),
        .reason = resolve_string(resolver, header->reason),
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .rank = header->rank,
        .state = recording->state,
        .may_be_running = recording->may_be_running,
        .words = header->words,
        .counting = header->counting,
        .clock = header->clock,
        .is_calibrated = recording->is_calibrated,
        .descriptors_checked = header->descriptors_checked,
        .full_errno = header->full_errno,
        .started_realtime_ns = (int64_t)header->start_realtime_ns,
        .counting_since_ns =
            recording_moment_ns(recording, MAX(header->counting_since, header->start.ticks)),
        .duration_ns = MAX(0, recording_moment_ns(recording, recording->end)),
    };
    for (size_t loss = 0; loss < PP_LOSS_KINDS; loss++)
        process->losses[loss] = (int64_t)header->losses[loss];
    for (size_t spot = 0; spot < PP_BLIND_SPOT_KINDS; spot++)
        process->blind_spots[spot] = header->blind_spots[spot] & header->words;
    if (recording->core)
        describe_core(process, recording->core);
    /* The process went on after the recording stopped, so what was open then need not be a leak. */
    if (was_stopped(header)) {
        process->state = PROCESS_SNAPSHOT;
        process->reason = "recording stopped";
    }
    return process;
}

static bool process_records(const struct merge *merge, const struct counter *counter) {
    LIST_EACH (const struct described_counter, kept, &merge->kept)
        if (kept->counter == counter)
            return true;
    return counter->id < BUILT_IN_COUNTERS ? merge->process->words & built_in[counter->id].words
                                           : counts_if_used(merge->process, counter);
}

static void note_what_was_recorded(const struct merge *merge) {
    LIST_EACH (struct counter, counter, &merge->model->counters) {
        if (counter->is_own)
            continue;
        bool is_on = process_records(merge, counter);
        counter->is_partial |= !is_on;
        counter->is_recorded |= is_on;
    }
}

void model_merge(struct model *model, const struct recording *recording) {
    struct merge merge = {resolver_for(model, recording), model, recording,
                          .threads.entries.pool = recording->pool, .kept.pool = recording->pool};
    merge.process = describe_process(&merge.resolver);
    if (!selects_process(&model->selection, merge.process))
        return;
    list_add(&model->processes, merge.process);
    read_descriptor_tallies(&merge);
    read_wall_times(&merge);
    read_threads(&merge);
    merge_counter_descriptions(&merge);
    note_what_was_recorded(&merge);
    if ((merge.process->words & PP_WORD_CPU) && !model->sample_ns)
        model->sample_ns = MAX(1, (int64_t)recording->header.sample_ns);

    find_lock_wrappers(&merge.resolver);
    merge_threads(&merge);
    merge_counters(&merge);
    merge_descriptors(&merge);
    merge_memory(&merge);
    merge_resources(&merge);
    merge_locks(&merge);
    merge_wall(&merge);
    merge_slow_calls(&merge);
    merge_problems(&merge);
}

/* Turns CPU time into samples, and raises to zero a short function's time that measuring error made
   negative. Doing either before everything is added up would bias the sums. `spare_samples` carries
   what rounding left over to the next charge, so that the paths add up to their process. */
static void finish_charge(const struct model *model, struct charge *charge, double *spare_samples) {
    size_t counter_id = charge->counter->id;
    struct amount *amount = &charge->amount;
    if (counter_id == COUNTER_PERF_TICKS && model->sample_ns) {
        *spare_samples += (double)amount->value / (double)model->sample_ns;
        amount->count = amount->value = whole_number(MAX(0, *spare_samples));
        *spare_samples -= (double)amount->value;
    } else if (counter_id == COUNTER_CALL_TIME)
        amount->value = MAX(0, amount->value);
    else if (charge->counter->kind == COUNTER_LEVEL)
        amount->peak = MAX(amount->peak, amount->value);
}

void model_finish(struct model *model) {
    blame_other_processes(model);
    double spare_samples = 0;
    LIST_EACH (struct path, path, &model->paths.entries) {
        if (path->flags && path->frame)
            list_add(&model->flagged_paths, path);
        for (struct charge *charge = path->charges; charge; charge = charge->next) {
            struct counter *counter = model->counters.items[charge->counter->id];
            finish_charge(model, charge, &spare_samples);
            struct amount without_peak = {charge->amount.count, charge->amount.value, 0};
            amount_add(&counter->total, without_peak, counter->kind);
        }
    }
    LIST_EACH (struct process, process, &model->processes)
        for (struct charge *total = process->totals; total; total = total->next) {
            struct counter *counter = model->counters.items[total->counter->id];
            finish_charge(model, total, &(double){0});
            counter->total.peak += total->amount.peak;
        }
    withdraw_blind_words(model);
}

static bool has_threads(const struct model *model) {
    LIST_EACH (const struct process, process, &model->processes)
        if (process->threads.count)
            return true;
    return false;
}

struct model *model_load(const struct list *files, const struct selection *selection) {
    struct model *model = model_create(selection);
    LIST_EACH (const struct recording_file, file, files) {
        struct recording recording;
        if (!open_or_leave_out(&recording, file, files, &model->unread))
            continue;
        model_merge(model, &recording);
        recording_close(&recording);
    }
    if (!model->processes.count)
        fail("no process matches '%s'; `profplug report --by process` lists them",
             model->selection.process);
    if (model->selection.thread && !has_threads(model))
        fail("no thread matches '%s'; `profplug report --threads` lists them",
             model->selection.thread);
    model_finish(model);
    return model;
}
