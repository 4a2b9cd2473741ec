#include "view/top_sections.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/report.h"

#include <sys/param.h>

struct reading {
    struct trend *trend;
    const struct model *model;
    int64_t interval_ns; /* since the previous reading, or 0 */
    struct list sections;
    bool is_of_ended_processes; /* only takes the model's figures out of the trend */
};

static struct change change_of(const struct reading *reading, const char *name, int64_t value) {
    if (!reading->is_of_ended_processes)
        return trend_of(reading->trend, name, value);
    trend_withdraw(reading->trend, name, value);
    return (struct change){0};
}

static int by_growth(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = LARGER_FIRST(a->change.since_first, b->change.since_first);
    return order ? order : LARGER_FIRST(a->value, b->value);
}

static int by_recent(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = LARGER_FIRST(a->change.since_last, b->change.since_last);
    return order ? order : LARGER_FIRST(a->value, b->value);
}

static struct section *add_section(struct reading *reading, struct section section) {
    struct section *kept = POOL_COPY(section);
    list_add(&reading->sections, kept);
    return kept;
}

static void add_row(struct reading *reading, struct section *section, const char *key,
                    struct row row) {
    row.change = change_of(reading, key, row.value);
    section->recent_total += MAX(0, row.change.since_last);
    list_add(&section->rows, POOL_COPY(row));
}

static void add_places(struct reading *reading, struct section *section,
                       const struct counter *counter) {
    struct list places = counter_places(reading->model, counter);
    LIST_EACH (const struct place, place, &places) {
        const char *key =
            text_format("%s %s %s %s:%d", counter->name, place->function->symbol,
                        place->library ? place->library : "", place->file, (int)place->line);
        if (place->value)
            add_row(reading, section, key,
                    (struct row){place, NULL, place->value, place->count, {0}});
    }
}

static const char *per_second(const struct reading *reading, int64_t change, enum unit unit) {
    if (!reading->interval_ns)
        return "";
    double rate = (double)change * (double)NS_PER_SECOND / (double)reading->interval_ns;
    return text_format(", %s a second", format_change(whole_number(rate), unit));
}

static void describe_descriptors(const struct section *section, const struct row *row,
                                 const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_count(row->value);
    figures[1] = format_change(row->change.since_first, UNIT_COUNT);
    figures[2] = format_change(row->change.since_last, UNIT_COUNT);
}

static void describe_heap(const struct section *section, const struct row *row,
                          const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_size(row->value);
    figures[1] = format_change(row->change.since_first, UNIT_BYTES);
    figures[2] = format_count(row->count);
}

static void add_level(struct reading *reading, enum counter_id id, struct section blank) {
    const struct counter *counter = model_counter(reading->model, id);
    if (!counter->is_recorded)
        return;
    struct change change = change_of(reading, counter->name, counter->total.value);
    struct section *section = add_section(reading, blank);
    section->heading = text_format(
        "%s: %s now, %s%s%s", section->heading, format_value(counter->total.value, counter->unit),
        reading->model->processes.count > 1
            ? peak_text(reading->model, counter)
            : text_format("at most %s", format_value(counter->total.peak, counter->unit)),
        per_second(reading, change.since_last, counter->unit), estimate_note(counter->is_estimate));
    add_places(reading, section, counter);
    list_sort(&section->rows, by_growth);
}

static void describe_lock(const struct section *section, const struct row *row,
                          const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_duration(MAX(0, row->change.since_last));
    figures[1] = format_duration(row->value);
    figures[2] = format_count(row->count);
}

/* A wait reaches the counters only when it ends, and the worst ones never do. */
static int64_t waiting_now_ns(const struct model *model, const struct lock_class *lock_class) {
    int64_t ns = 0;
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads) {
            const struct lock_claim *wait = thread->awaited;
            if (wait && wait->lock_class == lock_class)
                ns += MAX(0, claim_age_ns(thread, wait));
        }
    return ns;
}

/* The heading adds up its own rows. LOCK_CONTENDED is summed over paths, and lacks those that a
   running process has added since its recording was opened. */
static int64_t contended_in(const struct list *classes) {
    int64_t count = 0;
    LIST_EACH (const struct lock_class, lock_class, classes)
        count += lock_class->totals.contended;
    return count;
}

static void add_locks(struct reading *reading) {
    const struct model *model = reading->model;
    const struct counter *taken = model_counter(model, COUNTER_LOCK_COUNT);
    const struct counter *contended = model_counter(model, COUNTER_LOCK_CONTENDED);
    if (!contended->is_recorded)
        return;
    const struct counter *leading = taken->is_recorded ? taken : contended;
    struct change change = change_of(reading, leading->name, leading->total.value);
    const char *rate = per_second(reading, MAX(0, change.since_last), UNIT_COUNT);
    struct list classes = ranked_lock_classes(model, &(struct lock_filter){0});
    const char *waits = format_count(contended_in(&classes));
    struct section *section = add_section(
        reading,
        (struct section){taken->is_recorded
                             ? text_format("Locks: %s taken%s; %s after a wait",
                                           format_count(taken->total.value), rate, waits)
                             : text_format("Locks: %s taken after a wait%s", waits, rate),
                         {"WAIT NOW", "IN ALL", "WAITS", "LOCK, AND WHO KEPT OTHERS WAITING"},
                         .describe = describe_lock});
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        int64_t wait_ns = lock_class->totals.wait_ns + waiting_now_ns(model, lock_class);
        if (!wait_ns)
            continue;
        struct contention contention = contention_of(lock_class);
        add_row(reading, section,
                text_format("lock %s %s:%u", lock_class->name, lock_class->file, lock_class->line),
                (struct row){most_blamed(&contention),
                             lock_class_title(lock_class),
                             wait_ns,
                             lock_class->totals.contended,
                             {0}});
    }
    list_sort(&section->rows, by_recent);
}

static void describe_hot_path(const struct section *section, const struct row *row,
                              const char *figures[FIGURES]) {
    int64_t recent = MAX(0, row->change.since_last);
    figures[0] = section->recent_total ? format_share(recent, section->recent_total) : "";
    figures[1] = section->ns_per_value ? format_duration(recent * section->ns_per_value)
                                       : format_count(recent);
    figures[2] = section->ns_per_value ? format_duration(row->value * section->ns_per_value)
                                       : format_count(row->value);
}

static void add_hot_paths(struct reading *reading) {
    const struct model *model = reading->model;
    const struct counter *counter = model_counter(model, COUNTER_PERF_TICKS);
    if (!counter->is_recorded)
        counter = model_counter(model, COUNTER_CALL_TIME);
    if (!counter->is_recorded)
        counter = model_counter(model, COUNTER_CALL_COUNT);
    if (!counter->is_recorded)
        return;
    bool is_cpu = counter->unit == UNIT_SAMPLES;
    struct section *section = add_section(
        reading, (struct section){.titles = {"SHARE NOW", "NOW", "IN ALL", "PATH"},
                                  .describe = describe_hot_path,
                                  .ns_per_value = is_cpu ? model->sample_ns
                                                         : counter->unit == UNIT_NANOSECONDS});
    add_places(reading, section, counter);
    list_sort(&section->rows, by_recent);
    section->heading = text_format("%s: %s", is_cpu ? "CPU" : counter->description,
                                   counter_text(model, counter, counter->total.value));
    if (is_cpu && reading->interval_ns)
        section->heading = text_format(
            "%s; now %s of one core", section->heading,
            format_share(section->recent_total * section->ns_per_value, reading->interval_ns));
}

/* An ended process's descriptors and heap really are gone, so only the sums are corrected. */
void top_forget(struct trend *trend, const struct model *ended) {
    struct reading reading = {trend, ended, .is_of_ended_processes = true};
    add_locks(&reading);
    add_hot_paths(&reading);
}

struct list top_sections(struct trend *trend, const struct model *model) {
    const struct process *process = model->processes.items[0];
    int64_t now_ns = process->started_realtime_ns + process->duration_ns;
    trend_start_reading(trend);
    struct reading reading = {trend, model,
                              .interval_ns = trend_of(trend, "time", now_ns).since_last};
    add_level(&reading, COUNTER_FD_LIVE,
              (struct section){"Descriptors",
                               {"OPEN", "GROWTH", "NOW", "OPENED BY"},
                               .describe = describe_descriptors});
    add_locks(&reading);
    add_hot_paths(&reading);
    add_level(&reading, COUNTER_MEM_LIVE,
              (struct section){
                  "Heap", {"LIVE", "GROWTH", "BLOCKS", "ALLOCATED BY"}, .describe = describe_heap});
    return reading.sections;
}
