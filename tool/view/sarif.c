/* SARIF 2.1.0, which code review pages show beside the lines. */
#include "view/check_results.h"

#include "base/files.h"
#include "base/json.h"
#include "base/pool.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static void write_text(yajl_gen json, const char *key, const char *text) {
    json_begin_object(json, key);
    json_string(json, "text", text);
    json_end_object(json);
}

/* SARIF reads [text](target) as a link, so brackets are escaped where they could form one. */
static void write_message(yajl_gen json, const char *text) {
    char *escaped = pool_alloc(NULL, 2 * strlen(text) + 1), *end = escaped;
    for (bool has_link = strstr(text, "]("); *text; *end++ = *text++)
        if (has_link && strchr("[]\\", *text))
            *end++ = '\\';
    write_text(json, "message", escaped);
}

static const char *percent_encoded(const char *path) {
    char *encoded = pool_alloc(NULL, 3 * strlen(path) + 1), *end = encoded;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at < 0x80 && (isalnum(*at) || strchr("/-._~", *at)))
            *end++ = (char)*at;
        else
            end += snprintf(end, sizeof "%00", "%%%02X", *at);
    return encoded;
}

/* Review pages want paths from the root of the repository, which is taken to be this folder. */
static const char *repository_path(const char *file) {
    file = path_from_here(file);
    while (strncmp(file, "./", 2) == 0)
        file += 2 + strspn(file + 2, "/");
    return file;
}

static void write_source_line(yajl_gen json, const char *file, uint64_t line) {
    file = repository_path(file);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri",
                text_format("%s%s", *file == '/' ? "file://" : "", percent_encoded(file)));
    if (*file != '/')
        json_string(json, "uriBaseId", "%SRCROOT%");
    json_end_object(json);
    if (line) {
        json_begin_object(json, "region");
        json_integer(json, "startLine", (int64_t)line);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_location(yajl_gen json, const struct function *function, const char *file,
                           uint64_t line) {
    if (*file)
        write_source_line(json, file, line);
    json_begin_array(json, "logicalLocations");
    json_begin_object(json, NULL);
    json_string(json, "fullyQualifiedName", function->name);
    json_string(json, "kind", "function");
    json_end_object(json);
    json_end_array(json);
}

/* Ids keep two steps at one line distinct, as the schema demands. */
static void write_related_locations(yajl_gen json, const struct list *steps) {
    json_begin_array(json, "relatedLocations");
    LIST_EACH (const struct finding_step, step, steps) {
        json_begin_object(json, NULL);
        json_integer(json, "id", (int64_t)step_at + 1);
        write_message(json, step_label(step));
        write_location(json, step->place.function, step->place.file, step->place.line);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_stacks(yajl_gen json, const struct list *steps) {
    json_begin_array(json, "stacks");
    LIST_EACH (const struct finding_step, step, steps) {
        json_begin_object(json, NULL);
        write_message(json, text_format("%zu. %s", step_at + 1, step_label(step)));
        json_begin_array(json, "frames");
        for (const struct path *path = step->place.stack; path->frame; path = path->parent) {
            json_begin_object(json, NULL);
            json_begin_object(json, "location");
            write_location(json, path->frame->function, path->frame->file, path->frame->line);
            json_end_object(json);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_notification(yajl_gen json, const struct check_result *result) {
    json_string(json, "level", result->is_error ? "error" : "warning");
    write_message(json, result->advice ? text_format("%s. %s", result->text, result->advice)
                                       : result->text);
}

static void write_result(yajl_gen json, const struct check_result *result) {
    json_string(json, "ruleId", result->rule);
    write_notification(json, result);
    json_begin_array(json, "locations");
    if (result->place) {
        json_begin_object(json, NULL);
        write_location(json, result->place->function, result->place->file, result->place->line);
        json_end_object(json);
    }
    json_end_array(json);
    write_related_locations(json, &result->steps);
    write_stacks(json, &result->steps);
}

static void write_rule(yajl_gen json, const struct check_result *example) {
    json_string(json, "id", example->rule);
    write_text(json, "shortDescription", example->meaning);
}

static void write_tool(yajl_gen json, const struct list *findings) {
    struct map examples = {0};
    LIST_EACH (const struct check_result, finding, findings)
        MAP_INTERN(&examples, finding, meaning);
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "profplug");
    json_string(json, "version", PROFPLUG_VERSION);
    JSON_OBJECTS(json, "rules", &examples.entries, write_rule);
    json_end_object(json);
    json_end_object(json);
}

static void write_run(yajl_gen json, const struct list *results) {
    struct list findings = {0}, caveats = {0};
    LIST_EACH (const struct check_result, result, results)
        list_add(result->rule ? &findings : &caveats, result);
    write_tool(json, &findings);
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_bool(json, "executionSuccessful", true);
    JSON_OBJECTS(json, "toolExecutionNotifications", &caveats, write_notification);
    json_end_object(json);
    json_end_array(json);
    JSON_OBJECTS(json, "results", &findings, write_result);
}

void write_sarif(FILE *out, const struct list *results) {
    yajl_gen json = json_open(out, true);
    json_begin_object(json, NULL);
    json_string(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_begin_array(json, "runs");
    json_begin_object(json, NULL);
    write_run(json, results);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
