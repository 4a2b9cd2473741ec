#include "export/html.h"

#include "analysis/caveats.h"
#include "analysis/naming.h"
#include "base/text.h"
#include "view/report.h"

enum { CALLER_COLUMNS = 400 };

extern const char html_page[]; /* from html/page.S */

/* Both "</script>" and "<!--" would change where the element ends. */
static void write_inside_script(void *out, const char *json, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (json[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            putc_unlocked(json[i], out);
}

yajl_gen html_begin(FILE *out) {
    fprintf(out, "%s<script id=\"data\" type=\"application/json\">", html_page);
    yajl_gen json = json_open_through(write_inside_script, out);
    json_begin_object(json, NULL);
    html_text(json, "version", PROFPLUG_VERSION);
    return json;
}

void html_end(yajl_gen json, FILE *out) {
    json_end_object(json);
    json_close(json);
    fputs("</script>\n", out);
}

/* A page would hide control characters, or obey those that reorder text. */
void html_text(yajl_gen json, const char *key, const char *text) {
    json_string(json, key, text ? text_for_terminal(text) : NULL);
}

void html_line(yajl_gen json, const struct place *place) {
    html_text(json, "function", place->function->name);
    html_text(json, "file", place->file);
    json_integer(json, "line", (int64_t)place->line);
    html_text(json, "via", place->library);
}

void html_place(yajl_gen json, const struct place *place) {
    html_line(json, place);
    json_integer(json, "value", place->value);
    if (place->path->depth > 1)
        html_text(json, "callers", callers_text(place, CALLER_COLUMNS));
}

static void write_step(yajl_gen json, const struct finding_step *step) {
    html_text(json, "label", step->label);
    html_place(json, &step->place);
}

void html_steps(yajl_gen json, const struct finding *finding) {
    JSON_OBJECTS(json, "steps", &finding->steps, write_step);
}

void html_finding(yajl_gen json, const struct finding *finding) {
    html_text(json, "kind", finding_kind_name(finding->kind));
    html_text(json, "counters", kind_facts(finding->kind)->counters);
    bool is_hint = kind_facts(finding->kind)->severity >= SEVERITY_LEAK;
    html_text(json, "title", is_hint ? finding->title : finding_text(finding));
    html_text(json, "advice", finding->advice ? finding->advice : "");
    json_bool(json, "isFailure", !is_hint && !finding->is_warning);
    json_integer(json, "count", finding->count);
    if (finding->process)
        json_integer(json, "pid", finding->process->pid);
    json_begin_object(json, "culprit");
    html_line(json, finding->culprit);
    json_end_object(json);
    html_steps(json, finding);
}

static void write_caveat(yajl_gen json, const struct caveat *caveat) {
    html_text(json, "text", caveat->text);
    json_bool(json, "hidesProblems", caveat->hides_problems);
}

void html_origin(yajl_gen json, const struct model *model) {
    const struct process *first = model->processes.items[0];
    struct list caveats = find_caveats(model);
    html_text(json, "title", title_text(model));
    html_text(json, "program", first->program);
    html_text(json, "command", first->command);
    html_text(json, "host", first->host);
    json_integer(json, "startedMs", first->started_realtime_ns / NS_PER_MS);
    json_integer(json, "processCount", (int64_t)model->processes.count);
    JSON_OBJECTS(json, "caveats", &caveats, write_caveat);
}
