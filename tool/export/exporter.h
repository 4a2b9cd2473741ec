/* What an exporter is given. exporters.def lists the exporters. */
#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "timeline/timeline.h"

#include <stdio.h>

enum exporter_flag {
    EXPORTER_BINARY = 1,     /* is not written to a terminal */
    EXPORTER_TIMELINE = 2,   /* needs a trace */
    EXPORTER_NO_CAVEATS = 4, /* has no place for what the figures lack, which goes to stderr */
    EXPORTER_SOURCE = 8,     /* quotes the program's source */
};

struct export_request {
    FILE *out; /* the command checks it for errors */
    const struct model *model;
    const struct counter *counter; /* from --counter, or NULL; it may not have been recorded */

    /* For EXPORTER_SOURCE. */
    const char *source_folder; /* or NULL */
    bool omits_source;

    /* For EXPORTER_TIMELINE. */
    struct timeline *timeline;
    struct time_window window;
    int64_t min_duration_ns;
};

#define EXPORTER(name, flags, summary) void export_##name(const struct export_request *request);
#include "export/exporters.def"

#endif
