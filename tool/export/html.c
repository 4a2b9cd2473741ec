/* The page of one run. */
#include "export/html.h"

static void write_stopwatch(yajl_gen json, const struct stopwatch *stopwatch) {
    html_text(json, "name", stopwatch->name);
    html_text(json, "clock", stopwatch_clock_name(stopwatch));
    json_integer(json, "laps", stopwatch->laps);
    json_integer(json, "total", stopwatch->total_ns);
    json_integer(json, "longest", stopwatch->longest_ns);
}

void export_html(const struct export_request *request) {
    const struct model *model = request->model;
    struct list findings = find_all(model);
    yajl_gen json = html_begin(request->out);
    html_origin(json, model);
    JSON_OBJECTS(json, "findings", &findings, html_finding);
    html_counters(json, request);
    html_sources(json, request);
    html_descriptors(json, model);
    html_waits(json, model);
    html_memory(json, model);
    JSON_OBJECTS(json, "stopwatches", &model->stopwatches.entries, write_stopwatch);
    html_processes(json, model);
    html_end(json, request->out);
}
