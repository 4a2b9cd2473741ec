#include "command/command.h"

#include "analysis/counters.h"
#include "base/message.h"
#include "base/text.h"
#include "export/exporter.h"
#include "reader/locate.h"

#include <errno.h>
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

enum { OPTION_FROM = 0x100, OPTION_TO, OPTION_MIN_DURATION, OPTION_THREAD };

struct options {
    struct inputs inputs;
    const struct exporter *exporter;
    const char *counter, *output;
    bool cuts_timeline;
    struct export_request request;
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
    struct export_request *request = &options->request;
    options->cuts_timeline |= key >= OPTION_FROM && key <= OPTION_MIN_DURATION;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->inputs;
        return 0;
    case 'f':
        options->exporter = exporter_named(argument);
        return 0;
    case 'c':
        options->counter = argument;
        return 0;
    case 'o':
        options->output = strcmp(argument, "-") ? argument : NULL;
        return 0;
    case OPTION_THREAD:
        options->inputs.selection.thread = argument;
        return 0;
    case OPTION_FROM:
        request->from_ns = option_value("--from", argument, UNIT_NANOSECONDS);
        return 0;
    case OPTION_TO:
        request->to_ns = option_value("--to", argument, UNIT_NANOSECONDS);
        return 0;
    case OPTION_MIN_DURATION:
        request->min_duration_ns = option_value("--min-duration", argument, UNIT_NANOSECONDS);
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

static void refuse_what_cannot_work(const struct options *options) {
    const struct exporter *exporter = options->exporter;
    if (!exporter)
        fail("choose a format with --format: %s", format_names());
    bool is_timeline = exporter->flags & EXPORTER_TIMELINE;
    const struct selection *selection = &options->inputs.selection;
    if (options->cuts_timeline && !is_timeline)
        fail("%s has no timeline for --from, --to or --min-duration to cut", exporter->name);
    if (is_timeline && (options->counter || selection->process || selection->thread))
        fail("%s is a timeline, and takes no --counter, --process or --thread", exporter->name);
    if (options->request.from_ns > options->request.to_ns)
        fail("--from is later than --to");
    if ((exporter->flags & EXPORTER_BINARY) && !options->output && isatty(STDOUT_FILENO))
        fail("%s is a binary format; name a file with -o", exporter->name);
    if (options->output && is_recording(options->output))
        fail("%s is a recording, and will not be overwritten; -o names the file to write",
             options->output);
}

static void load_model(struct options *options) {
    struct export_request *request = &options->request;
    request->model = model_load(&request->files, &options->inputs.selection);
    if (!options->counter)
        return;
    request->counter = counter_named(request->model, options->counter);
    if (!request->counter->is_recorded)
        notice("%s", explain_unrecorded(request->counter));
}

int command_export(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"format", 'f', "FORMAT", 0, "One of the formats below", 0},
        {"counter", 'c', "NAME", 0, "The counter to write, such as FD_LIVE or LOCK_WAIT", 0},
        {"output", 'o', "FILE", 0, "Write here, not to standard output", 0},
        {"thread", OPTION_THREAD, "GLOB", 0, "Take only the threads with this id or name", 0},
        {NULL, 0, NULL, 0, "For a timeline:", 1},
        {"from", OPTION_FROM, "TIME", 0, "Start this long into the run, as in 1.5s", 0},
        {"to", OPTION_TO, "TIME", 0, "End this long into the run", 0},
        {"min-duration", OPTION_MIN_DURATION, "TIME", 0, "Leave out what was shorter", 0},
        {0}};
    struct argp argp = {known, parse_option, "REC...", help_text(),
                        .children = selected_recording_arguments};
    struct options options = {.request = {.out = stdout, .to_ns = INT64_MAX}};
    struct export_request *request = &options.request;
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    refuse_what_cannot_work(&options);

    request->files = locate_recordings(&options.inputs.names);
    if (!(options.exporter->flags & EXPORTER_TIMELINE))
        load_model(&options);
    if (options.output && !(request->out = fopen(options.output, "we")))
        fail("cannot write %s: %s", options.output, strerror(errno));
    options.exporter->write(request);
    if (options.output && (ferror(request->out) || fclose(request->out) != 0))
        fail("cannot write %s: %s", options.output, strerror(errno));
    return STATUS_FINE;
}
