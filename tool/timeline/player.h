/* The parts of timeline_play. Each function acts at its thread's now_ns. */
#ifndef TIMELINE_PLAYER_H
#define TIMELINE_PLAYER_H

#include "timeline/play.h"

struct player {
    struct timeline *timeline;
    event_visitor *visit;
    void *context;
};

/* Sets the members that every event has. */
static inline struct event event_now(struct traced_thread *thread, enum event_kind kind) {
    struct event event;
    event.kind = kind;
    event.unseen = 0;
    event.thread = thread;
    event.ns = event.since_ns = thread->now_ns;
    event.activity = NULL;
    event.use = NULL;
    event.has_failed = false;
    return event;
}

/* decode.c: passes on the event at the thread's cursor. */
void play_recorded(const struct player *player, struct traced_thread *thread);
struct traced_function *traced_function(const struct player *player, struct traced_process *process,
                                        uint32_t number);

/* nesting.c */
void play_enter(const struct player *player, struct traced_thread *thread, uint32_t number);
void play_exit(const struct player *player, struct traced_thread *thread, uint32_t number);
void play_stack(const struct player *player, struct traced_thread *thread);
void play_wait(const struct player *player, struct traced_thread *thread,
               const struct traced_use *use);
void play_wake(const struct player *player, struct traced_thread *thread,
               const struct traced_use *use, bool has_failed);
/* Time off the processor is recorded only when it ends. It lasted `ns`. */
void play_off_cpu(const struct player *player, struct traced_thread *thread,
                  const struct traced_use *use, int64_t ns);
void play_acquire(const struct player *player, struct traced_thread *thread,
                  struct traced_use *use);
void play_release(const struct player *player, struct traced_thread *thread,
                  struct traced_use *use);
void play_begin(const struct player *player, struct traced_thread *thread, const char *name);
void play_end(const struct player *player, struct traced_thread *thread, const char *name);
/* Ends everything that is open, because the trace has a gap or ends here. */
void play_break(const struct player *player, struct traced_thread *thread);

#endif
