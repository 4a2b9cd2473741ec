#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "model/model.h"

#include <stdio.h>

enum exporter_flag {
    EXPORTER_BINARY = 1,   /* is not written to a terminal */
    EXPORTER_TIMELINE = 2, /* reads the files itself, and is given no model */
};

struct export_request {
    FILE *out; /* the command checks it for errors */
    const struct model *model;
    const struct counter *counter; /* from --counter, or NULL; it may not have been recorded */

    struct list files;                       /* struct recording_file */
    int64_t from_ns, to_ns, min_duration_ns; /* by default 0, INT64_MAX and 0 */
};

#define EXPORTER(name, flags, summary) void export_##name(const struct export_request *request);
#include "export/exporters.def"

#endif
