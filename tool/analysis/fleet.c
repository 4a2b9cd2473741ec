#include "analysis/fleet.h"

#include "base/pool.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *member_name(const struct process *process, enum grouping grouping) {
    if (grouping == BY_HOST)
        return process->host;
    if (grouping == BY_RANK)
        return process->rank < 0 ? "no rank" : text_format("rank%d", process->rank);
    return text_format("%s %d%s", process->program, process->pid,
                       process->rank < 0 ? "" : text_format(" rank%d", process->rank));
}

static int by_name(const void *left, const void *right) {
    const struct fleet_member *a = left, *b = right;
    return strverscmp(a->name, b->name);
}

static struct list gather_members(const struct model *model, enum grouping grouping) {
    struct map names = {0}, members = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        const char *name = member_name(process, grouping);
        /* Two hosts, or a process and its snapshot, may show the same pid. */
        if (grouping != BY_PROCESS)
            name = map_intern_text(&names, name);
        struct fleet_member wanted = {.name = name};
        struct fleet_member *member = MAP_INTERN(&members, &wanted, processes);
        if (!member->totals) {
            member->totals = NEW_ARRAY(struct amount, model->counters.count);
            member->is_outlier = NEW_ARRAY(bool, model->counters.count);
        }
        list_add(&member->processes, process);
        for (const struct charge *total = process->totals; total; total = total->next)
            amount_add(&member->totals[total->counter->id], total->amount, total->counter->kind);
    }
    list_sort(&members.entries, by_name);
    return members.entries;
}

static int by_value(const void *a, const void *b) {
    return LARGER_FIRST(*(const int64_t *)b, *(const int64_t *)a);
}

static int64_t median_of(const struct list *members, size_t counter_id) {
    int64_t *values = NEW_ARRAY(int64_t, members->count);
    LIST_EACH (const struct fleet_member, member, members)
        values[member_at] = member->totals[counter_id].value;
    qsort(values, members->count, sizeof *values, by_value);
    return values[(members->count - 1) / 2];
}

/* A difference smaller than this is noise, however large its ratio. */
static double noise_of(const struct counter *counter) {
    static const double noise[] = {
        [UNIT_COUNT] = 5, [UNIT_NANOSECONDS] = 10e6, [UNIT_BYTES] = 0x1p20, [UNIT_SAMPLES] = 10};
    return noise[counter->unit];
}

/* How many times larger or smaller than the median. */
static double distance_of(const struct outlier *outlier) {
    double value = (double)outlier->value, median = (double)outlier->median;
    return fmax(value, median) / fmax(fmin(value, median), noise_of(outlier->counter) / 2);
}

static int furthest_first(const void *left, const void *right) {
    const struct outlier *a = left, *b = right;
    bool a_is_high = a->value > a->median, b_is_high = b->value > b->median;
    return a_is_high != b_is_high ? LARGER_FIRST(a_is_high, b_is_high)
                                  : LARGER_FIRST(distance_of(a), distance_of(b));
}

static void add_outliers(struct fleet *fleet, const struct counter *counter) {
    int64_t median = median_of(&fleet->members, counter->id);
    LIST_EACH (struct fleet_member, member, &fleet->members) {
        struct outlier candidate = {member, counter, member->totals[counter->id].value, median};
        if (distance_of(&candidate) < 2 ||
            fabs((double)candidate.value - (double)median) < noise_of(counter))
            continue;
        member->has_outlier = member->is_outlier[counter->id] = true;
        list_add(&fleet->outliers, POOL_COPY(candidate));
    }
}

struct fleet fleet_of(const struct model *model, enum grouping grouping) {
    struct fleet fleet = {.members = gather_members(model, grouping)};
    /* WALL_TIME and THREAD_USED tell only how many threads a process had. */
    LIST_EACH (const struct counter, counter, &model->counters)
        if (!counter->is_own && counter->id != COUNTER_WALL_TIME &&
            counter->id != COUNTER_THREAD_USED && fleet.members.count >= 3)
            add_outliers(&fleet, counter);
    list_sort(&fleet.outliers, furthest_first);
    return fleet;
}
