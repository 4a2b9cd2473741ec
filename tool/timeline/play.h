/* A timeline's events in order of time. Whatever the trace lacks, each thread's calls and waits
   nest, and everything that begins also ends: the player supplies the missing halves. */
#ifndef TIMELINE_PLAY_H
#define TIMELINE_PLAY_H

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
    int64_t since_ns; /* when what it ends began; for any other event, `ns` */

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

/* The event, its target and its data last only during the call. */
typedef void event_visitor(void *context, const struct event *event);

/* Ends whatever is open at `until_ns`, as if the trace did. */
void timeline_play(struct timeline *timeline, int64_t until_ns, event_visitor *visit,
                   void *context);

const char *event_word(enum event_kind kind);

#endif
