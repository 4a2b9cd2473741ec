/* The traces of any number of recordings, on one time base. Moments are nanoseconds from the start
   of the earliest recording. Playing it takes memory for what is open, not for what has passed. */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include "analysis/places.h"
#include "model/resolver.h"
#include "reader/trace.h"

struct traced_function {
    const struct function *function;
    const char *shown; /* its name, safe for a terminal */
    size_t shown_length;
    /* Visitors cache their results here. Each starts as 0. */
    enum { NOT_COMPARED, MATCHES, DIFFERS } pattern_match;
    const char *json_name;
};

struct traced_process {
    const struct process *process;
    size_t id; /* its place in timeline.processes */
    int64_t start_ns, end_ns;

    struct recording *recording;
    struct resolver resolver;
    pp_ticks base_ticks; /* the reading of its clock at base_ns */
    int64_t base_ns;
    double ns_per_tick;
    struct traced_function **functions; /* by number */
    struct map uses, names;
    size_t blocks_read;
};

/* What one path of one thread does with one lock or condition. */
struct traced_use {
    pp_ref lock, use; /* equal `lock` means the same lock, within a process */
    const char *name;
    struct place place;
    const char *shown; /* the name and the place, safe for a terminal */
    enum pp_lock_mode mode;
    bool is_off_cpu; /* no lock, but other time off the processor, named by its cause */

    struct traced_thread *holder; /* only the player uses this and the next two */
    int64_t held_since_ns;
    uint32_t levels;
};

/* A call, a wait or a region that has begun. */
struct activity {
    struct traced_function *function;
    const struct traced_use *awaited;
    const char *region;
    int64_t since_ns;
    uint64_t serial; /* differs from that of the thread's others, and is never 0 */
    uint64_t within; /* for a region, the serial of the call in which it began, or 0 */
    bool start_is_unseen;
};

struct activities {
    struct activity *items; /* outermost first */
    size_t count, capacity;
};

struct traced_thread {
    struct traced_process *process;
    size_t id; /* its place in timeline.threads */
    int32_t tid;
    const char *name;
    const struct trace_stream *stream;
    int64_t start_ns, end_ns; /* what its trace covers */
    uint64_t overwritten, dropped;

    /* While playing. */
    struct activities stack; /* calls and waits */
    struct activities regions;
    const struct traced_use *last_released; /* during a condition wait, its mutex */
    uint64_t event_count; /* those that were recorded, without any that the player supplies */
    /* Only the player uses the rest. */
    struct trace_cursor cursor;
    bool has_next;
    int64_t previous_ns, now_ns, next_ns, unbroken_since_ns;
    uint64_t serial;
    size_t unlisted_at, unlisted; /* frames too deep for a PP_EVENT_STACK to name */
    struct list holds;
};

struct time_window {
    int64_t from_ns, to_ns;
};

struct timeline {
    struct model *model;
    struct list processes, threads; /* struct traced_process, struct traced_thread */
    struct map functions;
    int64_t start_realtime_ns;
    size_t block_count;
    bool shows_progress; /* on stderr */
};

/* Opens a list of struct recording_file. Ends the command if it cannot, or if none has a trace. */
struct timeline *timeline_load(const struct list *files, const struct selection *selection);

/* The same in steps. The recordings must stay open, and must not be moved. */
struct timeline *timeline_create(const struct selection *selection);
bool timeline_add(struct timeline *timeline, struct recording *recording);
void timeline_finish(struct timeline *timeline);

static inline int64_t timeline_moment(const struct traced_process *process, pp_ticks ticks) {
    double ns = (double)(int64_t)(ticks - process->base_ticks) * process->ns_per_tick;
    return process->base_ns + (int64_t)(ns < -0x1p60 ? -0x1p60 : ns < 0x1p60 ? ns : 0x1p60);
}

/* "worker (4243)" */
const char *traced_thread_text(const struct traced_thread *thread);

#endif
