/* The page that compares two runs. */
#include "export/html.h"

#include "base/text.h"

enum { MOST_CHANGES = 1000 };

static void write_change(yajl_gen json, const struct change *change) {
    json_integer(json, "before", change->values[BEFORE]);
    json_integer(json, "after", change->values[AFTER]);
    if (change->place.path)
        html_place(json, &change->place);
    else
        html_text(json, "name", change->name);
}

/* The greatest growths and the greatest falls, which are at the two ends. */
static void write_changes(yajl_gen json, const char *key, struct list changes) {
    struct list kept = {0};
    LIST_EACH (const struct change, change, &changes)
        if (change_at < MOST_CHANGES / 2 || changes.count - change_at <= MOST_CHANGES / 2)
            list_add(&kept, change);
    json_integer(json, text_format("%sCount", key), (int64_t)changes.count);
    JSON_OBJECTS(json, key, &kept, write_change);
}

static void write_pair(yajl_gen json, struct comparison *comparison,
                       const struct counter_pair *pair, struct map *functions) {
    enum side side = pair->counters[AFTER] ? AFTER : BEFORE;
    const struct model *const *models = comparison->models;
    const struct model *larger =
        models[models[AFTER]->processes.count > models[BEFORE]->processes.count];
    json_begin_object(json, NULL);
    html_counter_facts(json, larger, pair->counters[side], pair->unit, pair->is_estimate);
    json_integer(json, "before", pair->totals[BEFORE]);
    json_integer(json, "total", pair->totals[AFTER]);
    write_changes(json, "changes", path_changes(comparison, pair));
    html_tree(json, flame_of_changes(comparison, functions), true);
    json_end_object(json);
}

void export_html_diff(FILE *out, const struct model *before, const struct model *after,
                      const char *counter) {
    struct comparison comparison = compare_models(before, after);
    struct list pairs = counter_pairs(&comparison, counter), problems = new_problems(&comparison);
    struct map functions = {0};
    yajl_gen json = html_begin(out);
    html_origin(json, after);
    json_begin_object(json, "before");
    html_origin(json, before);
    json_end_object(json);
    JSON_OBJECTS(json, "findings", &problems, html_finding);
    json_begin_array(json, "counters");
    LIST_EACH (const struct counter_pair, pair, &pairs)
        write_pair(json, &comparison, pair, &functions);
    json_end_array(json);
    JSON_OBJECTS(json, "functions", &functions.entries, html_function);
    write_changes(json, "lockChanges", lock_wait_changes(&comparison));
    html_end(json, out);
}
