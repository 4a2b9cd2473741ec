#include "view/diff.h"

#include "base/pool.h"
#include "base/text.h"
#include "view/json_parts.h"
#include "view/table.h"

#include <math.h>
#include <string.h>

/* One counter on both sides. The program's own may be missing on either. */
struct pair {
    const struct counter *counters[SIDES];
    const char *name;
    enum unit unit;
    bool is_level;
    int64_t totals[SIDES];
};

static void add_pair(struct list *pairs, const struct comparison *comparison,
                     const struct counter *counter) {
    struct pair *pair = NEW(struct pair);
    *pair = (struct pair){.name = counter->name,
                          .unit = counter->unit == UNIT_SAMPLES ? UNIT_NANOSECONDS : counter->unit,
                          .is_level = counter->kind == COUNTER_LEVEL};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct model *model = comparison->models[side];
        const struct counter *own = pair->counters[side] = model_find_counter(model, counter->name);
        if (own && !own->is_recorded)
            return;
        pair->totals[side] = own ? comparable_value(model, own, own->total.value) : 0;
    }
    list_add(pairs, pair);
}

static double relative_growth(const struct pair *pair) {
    double before = (double)pair->totals[BEFORE], after = (double)pair->totals[AFTER];
    return (after - before) / fmax(1, fmax(fabs(before), fabs(after)));
}

/* What piles up matters more than what a longer run has more of anyway. */
static int most_grown_first(const void *left, const void *right) {
    const struct pair *a = left, *b = right;
    double a_growth = relative_growth(a), b_growth = relative_growth(b);
    return LARGER_FIRST(a_growth + (a->is_level && a_growth > 0),
                        b_growth + (b->is_level && b_growth > 0));
}

static struct list counter_pairs(const struct comparison *comparison, const char *name) {
    struct list pairs = {0};
    for (enum side side = BEFORE; side < SIDES; side++)
        LIST_EACH (const struct counter, counter, &comparison->models[side]->counters)
            if ((!name || strcasecmp(name, counter->name) == 0) &&
                (side == BEFORE || !model_find_counter(comparison->models[BEFORE], counter->name)))
                add_pair(&pairs, comparison, counter);
    list_sort(&pairs, most_grown_first);
    return pairs;
}

static const char *signed_text(const int64_t values[SIDES], enum unit unit) {
    int64_t growth = values[AFTER] - values[BEFORE];
    const char *sign = growth > 0 ? "+" : "-";
    return growth ? text_format("%s%s", sign, format_value(growth > 0 ? growth : -growth, unit))
                  : "same";
}

static void add_change(struct table *table, const int64_t values[SIDES], enum unit unit,
                       const char *what) {
    TABLE_ADD(table, signed_text(values, unit), format_value(values[BEFORE], unit),
              format_value(values[AFTER], unit), what)
        ->style = values[AFTER] > values[BEFORE] ? STYLE_SUSPECT : STYLE_PLAIN;
}

static void print_changes(const struct report *report, const struct list *changes, enum unit unit) {
    struct table table = {{">CHANGE", ">BEFORE", ">AFTER", ""}, .indent = 2};
    size_t shown = report_rows(report, 5);
    LIST_EACH (const struct change, change, changes)
        if (change_at < shown)
            add_change(&table, change->values, unit,
                       change->place.path ? place_text_with_callers(&change->place, 64)
                                          : change->name);
    table_print(&table);
    screen_more(shown, changes->count, "change");
}

static void show_pair(const struct report *report, struct comparison *comparison,
                      struct pair *pair) {
    struct list changes = path_changes(comparison, pair->counters);
    if (!changes.count)
        return;
    screen_heading(pair->name, "%s", signed_text(pair->totals, pair->unit));
    print_changes(report, &changes, pair->unit);
    if (!pair->counters[AFTER] || pair->counters[AFTER]->id != COUNTER_LOCK_WAIT)
        return;
    changes = lock_wait_changes(comparison);
    screen_heading("LOCK_WAIT by lock", "%s", "");
    print_changes(report, &changes, pair->unit);
}

void show_diff(const struct report *report, const struct model *before, const char *counter) {
    struct comparison comparison = compare_models(before, report->model);
    struct list pairs = counter_pairs(&comparison, counter), failures = new_failures(&comparison);
    screen_say(STYLE_HEADING, 0, "before: %s", title_text(before));
    warn_if_incomplete(before);
    screen_say(STYLE_HEADING, 0, "after:  %s", title_text(report->model));
    warn_if_incomplete(report->model);
    if (failures.count)
        screen_heading("New problems", "%zu", failures.count);
    LIST_EACH (const struct finding, finding, &failures)
        show_finding(report, finding);

    struct table totals = {{">CHANGE", ">BEFORE", ">AFTER", "COUNTER"}, .indent = 2};
    LIST_EACH (const struct pair, pair, &pairs)
        add_change(&totals, pair->totals, pair->unit, pair->name);
    screen_heading("Totals", "%s", pairs.count ? "" : "no counter was recorded in both");
    table_print(&totals);
    LIST_EACH (struct pair, pair, &pairs)
        show_pair(report, &comparison, pair);
}

static void write_values(yajl_gen json, const int64_t values[SIDES]) {
    json_integer(json, "before", values[BEFORE]);
    json_integer(json, "after", values[AFTER]);
}

static void write_changes(yajl_gen json, const char *key, struct list changes) {
    json_begin_array(json, key);
    LIST_EACH (const struct change, change, &changes) {
        json_begin_object(json, NULL);
        write_values(json, change->values);
        if (change->place.path) {
            write_place(json, &change->place);
            write_stack(json, change->place.path);
        } else {
            json_string(json, "name", change->name);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

void show_diff_json(const struct report *report, const struct model *before, const char *counter) {
    struct comparison comparison = compare_models(before, report->model);
    struct list pairs = counter_pairs(&comparison, counter), failures = new_failures(&comparison);
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_begin_object(json, "counters");
    LIST_EACH (struct pair, pair, &pairs) {
        json_begin_object(json, pair->name);
        write_values(json, pair->totals);
        write_changes(json, "paths", path_changes(&comparison, pair->counters));
        json_end_object(json);
    }
    json_end_object(json);
    write_changes(json, "lock_waits", lock_wait_changes(&comparison));
    json_begin_array(json, "new_problems");
    LIST_EACH (const struct finding, finding, &failures)
        write_finding(json, finding);
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
