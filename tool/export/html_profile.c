/* Each counter's call tree, and its figures by line. */
#include "export/html.h"

#include "analysis/listings.h"
#include "base/text.h"
#include "export/columns.h"
#include "view/report.h"

#include <libiberty/dyn-string.h>

void html_function(yajl_gen json, const struct function *function) {
    html_text(json, "function", function->name);
    html_text(json, "file", function->file);
    json_integer(json, "line", function->line);
}

/* A variable-length quantity, as in source maps: the sign is the lowest bit, and each character
   has five bits, lowest first, and a sixth if more follow. html/tree.js reads it. */
static void pack(dyn_string_t text, int64_t number) {
    enum { FIRST_CHARACTER = '?', DIGITS = 32 };
    uint64_t bits = number < 0 ? -(uint64_t)number << 1 | 1 : (uint64_t)number << 1;
    for (; bits >= DIGITS; bits /= DIGITS)
        dyn_string_append_char(text, FIRST_CHARACTER + DIGITS + (int)(bits % DIGITS));
    dyn_string_append_char(text, FIRST_CHARACTER + (int)bits);
}

/* Packs the nodes, in pre-order, into one string, so that the page need not parse the trees that it
   does not show. */
void html_tree(yajl_gen json, const struct flame *root, bool has_before) {
    dyn_string_t text = dyn_string_new(0);
    int64_t count = 0;
    for (const struct flame *node = root; (node = flame_next(node)); count++) {
        pack(text, (int64_t)node->function->id);
        pack(text, node->depth);
        pack(text, node->flags << 1 | node->is_helper);
        pack(text, node->own.value);
        if (has_before)
            pack(text, node->own_before);
    }
    json_integer(json, "nodeCount", count);
    json_string(json, "tree", dyn_string_buf(text));
    dyn_string_delete(text);
}

void html_counter_facts(yajl_gen json, const struct model *model, const struct counter *counter,
                        enum unit unit, bool is_estimate) {
    static const char *const units[] = {[UNIT_COUNT] = "count",
                                        [UNIT_NANOSECONDS] = "time",
                                        [UNIT_BYTES] = "size",
                                        [UNIT_SAMPLES] = "samples"};
    html_text(json, "name", counter->name);
    html_text(json, "description",
              text_format("%s%s", *counter->description ? counter->description : counter->name,
                          estimate_note(is_estimate)));
    html_text(json, "unit", units[unit]);
    json_bool(json, "isEstimate", is_estimate);
    json_bool(json, "isMaximum", counter->kind == COUNTER_MAXIMUM);
    json_bool(json, "addsUpPeaks", counter->id == COUNTER_MEM_PEAK && model->processes.count > 1);
}

static void write_line_figures(yajl_gen json, const struct line_figures *figures) {
    json_integer(json, "line", (int64_t)figures->number);
    json_integer(json, "own", figures->own.value);
    json_integer(json, "total", figures->total.value);
}

static void write_listing(yajl_gen json, const struct listing *listing) {
    json_integer(json, "function", (int64_t)listing->function->id);
    html_text(json, "file", listing->file);
    JSON_OBJECTS(json, "lines", &listing->lines.entries, write_line_figures);
}

static void write_counter(yajl_gen json, const struct model *model, const struct counter *counter) {
    struct list listings = listings_of(model, counter, NULL);
    html_counter_facts(json, model, counter, counter->unit, counter->is_estimate);
    json_integer(json, "total", counter->total.value);
    if (counter->kind == COUNTER_LEVEL && counter->total.peak)
        html_text(json, "peakText", peak_text(model, counter));
    JSON_OBJECTS(json, "listings", &listings, write_listing);
    html_tree(json, flame_build(model, counter), false);
}

void html_counters(yajl_gen json, const struct export_request *request) {
    struct list counters = recorded_counters(request->model);
    json_integer(json, "sampleNs", request->model->sample_ns);
    html_text(json, "leadingCounter", leading_counter(request)->name);
    json_bool(json, "isCounterChosen", request->counter);
    JSON_OBJECTS(json, "functions", &request->model->functions.entries, html_function);
    json_begin_array(json, "counters");
    LIST_EACH (const struct counter, counter, &counters) {
        json_begin_object(json, NULL);
        write_counter(json, request->model, counter);
        json_end_object(json);
    }
    json_end_array(json);
}
