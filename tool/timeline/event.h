/* One thing that happened in a timeline. */
#ifndef TIMELINE_EVENT_H
#define TIMELINE_EVENT_H

#include "timeline/timeline.h"

enum event_kind {
#define EVENT(name, word) EVENT_##name,
#include "timeline/events.def"
};

/* Which ends of a span lie outside the trace, so that it lasted longer than it seems. */
enum { START_UNSEEN = 1, END_UNSEEN = 2 };

struct event {
    enum event_kind kind;
    unsigned unseen;
    struct traced_thread *thread;
    int64_t ns;
    int64_t since_ns; /* the start of the span that it ends; otherwise equal to `ns` */

    /* A call or wait, which is on top of the thread's stack, or one of its regions. */
    const struct activity *activity;
    const struct traced_use *use; /* of a wait, a hold or a signal */

    union {
        bool has_failed; /* a wait that ended without its lock or its signal */
        uint64_t lost;
        struct {
            int32_t number;
            int64_t live;            /* FD_LIVE afterwards */
            const struct path *path; /* NULL for a close that was only inferred */
            const char *kind, *target;
        } descriptor;
        struct {
            const char *name; /* NULL if it has a code */
            uint32_t code;
            uint32_t count, whole_count; /* of values or bytes */
            const void *data;            /* text is followed by a NUL */
        } own;
    };
};

const char *event_word(enum event_kind kind);

/* Whether it has a duration: it ends a call, a wait, a hold or a region. */
static inline bool ends_span(enum event_kind kind) {
    return kind == EVENT_EXIT || kind == EVENT_WAKE || kind == EVENT_RELEASE || kind == EVENT_END;
}

/* Whether the program wrote it, with values, bytes or text. */
static inline bool has_own_data(enum event_kind kind) {
    return kind >= EVENT_VALUES && kind <= EVENT_TEXT;
}

/* These two may take memory from the shared pool. */
const char *event_name(const struct event *event);
/* What one of the program's own EVENT_BYTES holds, in hexadecimal. */
const char *event_bytes_text(const struct event *event);

#endif
