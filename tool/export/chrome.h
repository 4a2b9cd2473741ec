/* What the parts of the Chrome trace exporter share. */
#ifndef EXPORT_CHROME_H
#define EXPORT_CHROME_H

#include "base/json.h"
#include "export/exporter.h"
#include "timeline/play.h"

struct chrome {
    const struct export_request *request;
    yajl_gen json;
    bool has_events;
    int64_t last_id;
    struct chrome_process {
        int64_t pid;            /* made unique */
        struct map descriptors; /* by number */
        int64_t live;           /* FD_LIVE */
        bool has_graph;
    } * processes;
    struct chrome_thread {
        size_t begun;        /* how much of its stack has been written */
        size_t extra_tracks; /* how many have been named */
        const char *members; /* ready-made JSON for between an event's name and its time */
    } * threads;
};

/* Where an event goes, and what it is. */
struct chrome_head {
    const struct traced_process *process;
    int32_t tid;
    const char *category, *name;
};

/* chrome_start writes an event and leaves its object open for more members, until chrome_finish.
   chrome_begin_span starts an asynchronous span, which need not nest, and leaves its "args" open
   until chrome_end_span. */
void chrome_start(struct chrome *chrome, const struct chrome_head *head, const char *phase,
                  int64_t ns);
void chrome_finish(struct chrome *chrome);
void chrome_begin_span(struct chrome *chrome, const struct chrome_head *head, int64_t ns);
void chrome_end_span(struct chrome *chrome, const struct chrome_head *head, int64_t ns);

bool chrome_wants(const struct chrome *chrome, int64_t since_ns, int64_t ns);

void chrome_note_descriptor(struct chrome *chrome, const struct event *event);
void chrome_finish_descriptors(struct chrome *chrome, const struct traced_process *process);

#endif
