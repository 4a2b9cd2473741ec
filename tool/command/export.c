#include "command/command.h"

#include "analysis/caveats.h"
#include "analysis/counters.h"
#include "base/message.h"
#include "base/text.h"
#include "command/inputs.h"
#include "command/output.h"
#include "command/values.h"
#include "export/exporter.h"

#include <string.h>
#include <unistd.h>

static const struct exporter {
    const char *name;
    unsigned flags;
    const char *summary;
    void (*write)(const struct export_request *request);
} exporters[] = {
#define EXPORTER(name, flags, summary) {#name, flags, summary, export_##name},
#include "export/exporters.def"
    {0}};

enum { OPTION_MIN_DURATION = 0x100, OPTION_SOURCE_DIR, OPTION_NO_SOURCE };

struct options {
    const struct exporter *exporter;
    const char *counter, *output, *source_folder;
    bool omits_source;
    int64_t min_duration_ns;
};

static const char *format_names(void) {
    struct list names = {0};
    for (const struct exporter *exporter = exporters; exporter->name; exporter++)
        list_add(&names, exporter->name);
    return text_join(&names, ", ");
}

static const struct exporter *exporter_named(const char *name) {
    for (const struct exporter *exporter = exporters; exporter->name; exporter++)
        if (strcmp(exporter->name, name) == 0)
            return exporter;
    fail("there is no format '%s'; choose from %s", name, format_names());
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    switch (key) {
    case 'f':
        options->exporter = exporter_named(argument);
        return 0;
    case 'c':
        options->counter = argument;
        return 0;
    case 'o':
        options->output = output_path(argument);
        return 0;
    case OPTION_MIN_DURATION:
        options->min_duration_ns = option_value("--min-duration", argument, UNIT_NANOSECONDS);
        return 0;
    case OPTION_SOURCE_DIR:
        options->source_folder = argument;
        return 0;
    case OPTION_NO_SOURCE:
        options->omits_source = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const char *help_text(void) {
    const char *formats = "";
    for (const struct exporter *exporter = exporters; exporter->name; exporter++)
        formats = text_format("%s  %-11s %s\n", formats, exporter->name, exporter->summary);
    return text_format("Write recordings, merged, in another tool's format.\vFormats:\n%s\n"
                       "Examples:\n"
                       "  profplug export --format folded --counter FD_LIVE app.prof\n"
                       "  profplug export --format html -o report.html recordings/\n"
                       "  profplug export --format chrome --from 2s --to 3s -o trace.json app.prof",
                       formats);
}

static void refuse_what_cannot_work(const struct options *options, const struct inputs *inputs) {
    const struct exporter *exporter = options->exporter;
    if (!exporter)
        fail("choose a format with --format: %s", format_names());
    bool is_timeline = exporter->flags & EXPORTER_TIMELINE;
    if ((inputs_have_window(inputs) || options->min_duration_ns) && !is_timeline)
        fail("%s has no timeline for --from, --to or --min-duration to cut", exporter->name);
    if (is_timeline && (options->counter || inputs->selection.thread))
        fail("%s is a timeline, and takes no --counter or --thread", exporter->name);
    if ((exporter->flags & EXPORTER_BINARY) && !options->output && isatty(STDOUT_FILENO))
        fail("%s is a binary format; name a file with -o", exporter->name);
    if ((options->source_folder || options->omits_source) && !(exporter->flags & EXPORTER_SOURCE))
        fail("%s has no source in it, and takes no --source-dir or --no-source", exporter->name);
}

static struct export_request load_request(const struct options *options,
                                          const struct inputs *inputs) {
    struct export_request request = {.source_folder = options->source_folder,
                                     .omits_source = options->omits_source,
                                     .window = inputs->window,
                                     .min_duration_ns = options->min_duration_ns};
    if (options->exporter->flags & EXPORTER_TIMELINE) {
        request.timeline = inputs_load_timeline(inputs);
        request.model = request.timeline->model;
    } else {
        request.model = inputs_load_model(inputs);
    }
    if (options->counter)
        request.counter = counter_named(request.model, options->counter);
    if (request.counter && !request.counter->is_recorded)
        notice("%s", explain_unrecorded(request.counter));
    return request;
}

static void mention_caveats(const struct model *model) {
    struct list caveats = find_caveats(model);
    LIST_EACH (const struct caveat, caveat, &caveats)
        if (caveat->hides_problems || strcmp(caveat->kind, "estimated") == 0)
            notice("%s", caveat->text);
}

int command_export(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"format", 'f', "FORMAT", 0, "One of the formats below", 0},
        {"counter", 'c', "NAME", 0, "The counter to write, such as FD_LIVE or LOCK_WAIT", 0},
        {"output", 'o', "FILE", 0, "Write here, not to standard output", 0},
        {"min-duration", OPTION_MIN_DURATION, "TIME", 0,
         "Leave out of the timeline what was shorter", 0},
        {"source-dir", OPTION_SOURCE_DIR, "DIR", 0, "Look for the page's source files here", 0},
        {"no-source", OPTION_NO_SOURCE, NULL, 0, "Leave the program's source out of the page", 0},
        {0}};
    struct argp argp = {known, parse_option, "REC...", .doc = help_text()};
    struct options options = {0};
    struct inputs inputs = inputs_parse(&argp, &options, TAKES_THREAD | TAKES_WINDOW, argc, argv);
    refuse_what_cannot_work(&options, &inputs);

    struct export_request request = load_request(&options, &inputs);
    request.out = output_open(options.output);
    options.exporter->write(&request);
    output_close(request.out, options.output);
    if (options.exporter->flags & EXPORTER_NO_CAVEATS)
        mention_caveats(request.model);
    return STATUS_FINE;
}
