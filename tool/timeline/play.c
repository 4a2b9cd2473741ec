/* Merges the threads by time. The heap is a plain array, since its top changes at every event. */
#include "timeline/player.h"

#include "base/pool.h"

#include <stdio.h>
#include <sys/param.h>

struct turn {
    int64_t ns;
    struct traced_thread *thread;
};

static void sift_down(struct turn *heap, size_t count, size_t at) {
    struct turn moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].ns < heap[child].ns;
        if (heap[child].ns >= moving.ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void play_loss(const struct player *player, struct traced_thread *thread,
                      enum event_kind kind, uint64_t count) {
    struct event event = event_now(thread, kind);
    event.lost = count;
    thread->unbroken_since_ns = thread->now_ns;
    player->visit(player->context, &event);
}

/* At a gap in the trace, open spans end at the last event before it, not at the first one after
   it. */
static inline void look_ahead(const struct player *player, struct traced_thread *thread) {
    const struct trace_cursor *cursor = &thread->cursor;
    thread->has_next = trace_next(&thread->cursor);
    int64_t ns =
        thread->has_next ? timeline_moment(thread->process, cursor->ticks) : thread->end_ns;
    thread->next_ns = MAX(ns, thread->now_ns);
    if (cursor->follows_gap)
        play_break(player, thread);
}

/* Returns whether the thread has more. */
static inline bool take_turn(const struct player *player, struct traced_thread *thread) {
    struct trace_cursor *cursor = &thread->cursor;
    thread->previous_ns = thread->now_ns;
    thread->now_ns = thread->next_ns;
    if (cursor->follows_gap) {
        if (cursor->overwritten)
            play_loss(player, thread, EVENT_OVERWRITTEN, cursor->overwritten);
        cursor->overwritten = 0;
        cursor->follows_gap = false;
    }
    if (!thread->has_next) {
        play_break(player, thread);
        if (thread->dropped)
            play_loss(player, thread, EVENT_DROPPED, thread->dropped);
        return false;
    }
    if (cursor->tag == PP_TAG_OTHER) {
        play_recorded(player, thread);
    } else {
        thread->event_count++;
        (cursor->tag == PP_TAG_ENTER ? play_enter : play_exit)(player, thread, cursor->subject);
    }
    look_ahead(player, thread);
    return true;
}

static void rewind_thread(const struct player *player, struct traced_thread *thread) {
    thread->cursor = trace_start(thread->stream);
    thread->now_ns = thread->unbroken_since_ns = thread->start_ns;
    thread->event_count = 0;
    look_ahead(player, thread);
}

static void note_block(const struct timeline *timeline, const struct traced_thread *thread,
                       size_t done) {
    enum { BLOCKS_PER_REPORT = 64 };
    trace_release_pages(thread->process->recording, thread->process->blocks_read++);
    if (timeline->shows_progress && done % BLOCKS_PER_REPORT == 0)
        fprintf(stderr, "\rprofplug: %zu%%", 100 * done / timeline->block_count);
}

void timeline_play(struct timeline *timeline, int64_t until_ns, event_visitor *visit,
                   void *context) {
    struct player player = {timeline, visit, context};
    size_t count = timeline->threads.count, blocks_done = 0;
    struct turn *heap = NEW_ARRAY(struct turn, count + 1);
    LIST_EACH (struct traced_thread, thread, &timeline->threads) {
        rewind_thread(&player, thread);
        heap[thread_at] = (struct turn){thread->next_ns, thread};
    }
    for (size_t at = count / 2; at--;)
        sift_down(heap, count, at);

    while (count && heap->ns <= until_ns) {
        struct traced_thread *thread = heap->thread;
        const struct trace_piece *piece = thread->cursor.next_piece;
        *heap = take_turn(&player, thread) ? (struct turn){thread->next_ns, thread} : heap[--count];
        sift_down(heap, count, 0);
        if (piece != thread->cursor.next_piece)
            note_block(timeline, thread, ++blocks_done);
    }
    for (size_t at = 0; at < count; at++) {
        heap[at].thread->now_ns = until_ns;
        play_break(&player, heap[at].thread);
    }
    if (timeline->shows_progress)
        fputs("\r\033[K", stderr);
}
