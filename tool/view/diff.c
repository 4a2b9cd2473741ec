#include "view/diff.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

static const char *signed_text(const int64_t values[SIDES], enum unit unit) {
    int64_t growth = values[AFTER] - values[BEFORE];
    return growth ? format_change(growth, unit) : "same";
}

static const char *note_on(const struct counter_pair *pair) {
    return text_format("%s%s", estimate_note(pair->is_estimate),
                       summed_peaks_note(pair->sums_peaks));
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
                       change->place.path ? place_text_with_callers(&change->place, screen_room(64))
                                          : change->name);
    table_print(&table);
    screen_more(shown, changes->count, "change");
}

static void show_pair(const struct report *report, struct comparison *comparison,
                      const struct counter_pair *pair) {
    struct list changes = path_changes(comparison, pair);
    if (!changes.count)
        return;
    screen_heading(pair->name, "%s%s", signed_text(pair->totals, pair->unit), note_on(pair));
    print_changes(report, &changes, pair->unit);
    if (!pair->counters[AFTER] || pair->counters[AFTER]->id != COUNTER_LOCK_WAIT)
        return;
    changes = lock_wait_changes(comparison);
    screen_title("LOCK_WAIT by lock");
    print_changes(report, &changes, pair->unit);
}

void show_diff(const struct report *report, const struct model *before, const char *counter) {
    struct comparison comparison = compare_models(before, report->model);
    struct list pairs = counter_pairs(&comparison, counter), problems = new_problems(&comparison);
    screen_say(STYLE_HEADING, 0, "before: %s", title_text(before));
    warn_if_incomplete(before);
    screen_say(STYLE_HEADING, 0, "after:  %s", title_text(report->model));
    warn_if_incomplete(report->model);
    if (problems.count)
        screen_heading("New problems", "%zu", problems.count);
    LIST_EACH (const struct finding, finding, &problems)
        show_finding(report, finding);

    struct table totals = {{">CHANGE", ">BEFORE", ">AFTER", "COUNTER"}, .indent = 2};
    LIST_EACH (const struct counter_pair, pair, &pairs)
        add_change(&totals, pair->totals, pair->unit,
                   text_format("%s%s", pair->name, note_on(pair)));
    screen_heading("Totals", "%s", pairs.count ? "" : "no counter was recorded in both");
    table_print(&totals);
    LIST_EACH (const struct counter_pair, pair, &pairs)
        show_pair(report, &comparison, pair);
}
