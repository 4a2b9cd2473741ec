#include "reader/trace.h"

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

void trace_release_pages(const struct recording *recording, size_t blocks_read) {
    enum { BLOCKS_KEPT = 256 };
    if (recording->mapped_size && blocks_read % BLOCKS_KEPT == BLOCKS_KEPT - 1)
        madvise((void *)recording->bytes, recording->mapped_size, MADV_DONTNEED);
}

/* Takes the block's present contents. The sequence is 0 if the process is overwriting it. */
static struct trace_piece take_piece(const struct recording *recording,
                                     const struct pp_trace_block *block) {
    uint64_t sequence = __atomic_load_n(&block->sequence, __ATOMIC_ACQUIRE);
    if (recording->state == PROCESS_RUNNING && recording->header.trace_mode == PP_TRACE_RING) {
        const struct pp_trace_block *original = block;
        block = memcpy(pool_alloc(recording->pool, sizeof *block), original, sizeof *block);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (__atomic_load_n(&original->sequence, __ATOMIC_RELAXED) != sequence)
            sequence = 0;
    }
    uint32_t reserved = __atomic_load_n(&block->reserved_words, __ATOMIC_ACQUIRE);
    return (struct trace_piece){block, block->thread, MIN(reserved, PP_BLOCK_WORDS), sequence, 0};
}

static int in_written_order(const void *first, const void *second) {
    const struct trace_piece *a = first, *b = second;
    return a->thread != b->thread ? LARGER_FIRST(b->thread, a->thread)
                                  : LARGER_FIRST(b->sequence, a->sequence);
}

static uint64_t overwritten_between(const struct trace_piece *before,
                                    const struct trace_piece *piece) {
    if (piece->sequence == (before ? before->sequence : 0) + 1)
        return 0;
    const struct pp_trace_block *block = before ? before->block : NULL;
    uint64_t seen =
        block ? block->events_before + (uint32_t)(block->reserved_words - block->uncounted_words)
              : 0;
    return piece->block->events_before > seen ? piece->block->events_before - seen : 0;
}

static void name_stream(struct trace_stream *stream, const char name[16]) {
    memcpy(stream->name, name, sizeof stream->name - 1);
}

static pp_ticks last_time_in(const struct trace_piece *piece) {
    struct trace_cursor cursor = {.next_piece = piece, .end_piece = piece + 1};
    while (trace_next(&cursor))
        continue;
    return cursor.ticks;
}

/* Threads that ran one after another may share a pp_thread record. Each gets its own stream. */
static struct list group_pieces(const struct recording *recording, struct trace_piece *pieces,
                                size_t count) {
    struct list streams = {.pool = recording->pool};
    struct trace_stream *stream = NULL;
    for (struct trace_piece *piece = pieces; piece < pieces + count; piece++) {
        bool has_same_record = stream && piece[-1].thread == piece->thread;
        piece->overwritten = overwritten_between(has_same_record ? piece - 1 : NULL, piece);
        if (!has_same_record || stream->tid != piece->block->tid) {
            stream = pool_alloc(recording->pool, sizeof *stream);
            *stream = (struct trace_stream){.tid = piece->block->tid, .pieces = piece};
            list_add(&streams, stream);
        }
        stream->piece_count++;
        name_stream(stream, piece->block->thread_name);
        trace_release_pages(recording, (size_t)(piece - pieces));
    }
    LIST_EACH (struct trace_stream, each, &streams)
        each->last = last_time_in(&each->pieces[each->piece_count - 1]);
    return streams;
}

/* Adds what each pp_thread record says about the end of its latest thread. That thread may have no
   stream yet, if there was no room for any of its events. */
static void add_endings(const struct recording *recording, struct list *streams) {
    size_t count = streams->count, at = 0;
    LIST_EACH (const void, record, &recording->records[PP_THREAD]) {
        struct recorded_thread thread = recording_thread(recording, record);
        pp_ref ref = recording_ref(recording, record);
        struct trace_stream *stream = NULL;
        for (; at < count; at++) {
            struct trace_stream *next = streams->items[at];
            if (next->pieces->thread > ref)
                break;
            stream = next->pieces->thread == ref ? next : NULL;
        }
        if (!stream && thread.events_dropped) {
            stream = pool_alloc(recording->pool, sizeof *stream);
            *stream = (struct trace_stream){.tid = thread.tid, .last = thread.dropping_since};
            list_add(streams, stream);
        }
        if (!stream)
            continue;
        stream->dropped = thread.events_dropped;
        stream->dropping_since = thread.dropping_since;
        if (stream->tid != thread.tid)
            continue;
        name_stream(stream, thread.name);
        stream->runs_on = thread.is_live && !thread.events_dropped &&
                          (recording->header.counting & PP_WORD_TRACE);
    }
}

struct list trace_streams(const struct recording *recording) {
    const struct list *blocks = &recording->records[PP_TRACE_BLOCK];
    struct trace_piece *pieces = pool_alloc(recording->pool, (blocks->count + 1) * sizeof *pieces);
    size_t count = 0;
    LIST_EACH (const struct pp_trace_block, block, blocks) {
        pieces[count] = take_piece(recording, block);
        count += pieces[count].sequence != 0;
        trace_release_pages(recording, block_at);
    }
    qsort(pieces, count, sizeof *pieces, in_written_order);
    struct list streams = group_pieces(recording, pieces, count);
    add_endings(recording, &streams);
    return streams;
}

struct trace_cursor trace_start(const struct trace_stream *stream) {
    if (!stream->piece_count)
        return (struct trace_cursor){0};
    return (struct trace_cursor){.next_piece = stream->pieces,
                                 .end_piece = stream->pieces + stream->piece_count};
}

static bool find_word(struct trace_cursor *cursor) {
    while (cursor->at == cursor->end) {
        if (cursor->next_piece == cursor->end_piece)
            return false;
        const struct trace_piece *piece = cursor->next_piece++;
        cursor->at = piece->block->words;
        cursor->end = cursor->at + piece->word_count;
        cursor->overwritten += piece->overwritten;
        cursor->follows_gap |= piece->overwritten != 0;
    }
    return true;
}

/* Reads the event's further words. Returns false if the event is incomplete, or is only for the
   reader itself. */
static bool take_words(struct trace_cursor *cursor) {
    uint32_t count = cursor->subject >> PP_EVENT_BITS;
    cursor->subject &= (1 << PP_EVENT_BITS) - 1;
    if (count > (size_t)(cursor->end - cursor->at)) {
        cursor->at = cursor->end;
        return false;
    }
    cursor->words = cursor->at;
    cursor->word_count = count;
    cursor->at += count;
    cursor->follows_gap |= cursor->subject == PP_EVENT_RESUMED;
    if (!count)
        return cursor->subject >= PP_EVENT_RESUMED;
    uint64_t first = __atomic_load_n(cursor->words, __ATOMIC_ACQUIRE);
    if (cursor->subject == PP_EVENT_TIME && first)
        cursor->ticks = first;
    return cursor->subject == PP_EVENT_STACK || (cursor->subject != PP_EVENT_TIME && first);
}

bool trace_next_slowly(struct trace_cursor *cursor) {
    while (find_word(cursor)) {
        uint64_t word = *cursor->at++;
        if (!(word & ((1 << PP_TAG_BITS) - 1)))
            continue;
        trace_take_time(cursor, word);
        if (cursor->tag != PP_TAG_OTHER || take_words(cursor))
            return true;
    }
    return false;
}
