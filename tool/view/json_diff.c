#include "view/diff.h"

#include "view/json_parts.h"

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
            write_stack(json, change->place.stack);
        } else {
            json_string(json, "name", change->name);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

void show_diff_json(const struct report *report, const struct model *before, const char *counter) {
    struct comparison comparison = compare_models(before, report->model);
    struct list pairs = counter_pairs(&comparison, counter), problems = new_problems(&comparison);
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_begin_object(json, "counters");
    LIST_EACH (const struct counter_pair, pair, &pairs) {
        json_begin_object(json, pair->name);
        write_values(json, pair->totals);
        if (pair->is_estimate)
            json_bool(json, "estimated", true);
        if (pair->sums_peaks)
            json_bool(json, "peaks_summed", true);
        write_changes(json, "paths", path_changes(&comparison, pair));
        json_end_object(json);
    }
    json_end_object(json);
    write_changes(json, "lock_waits", lock_wait_changes(&comparison));
    JSON_OBJECTS(json, "new_problems", &problems, write_finding);
    json_end_object(json);
    json_close(json);
}
