/* Reads a recording's trace, thread by thread, as 64-bit words, and widens their short timestamps
   to full ones. Sizes are checked here, but the references in the words are not. */
#ifndef READER_TRACE_H
#define READER_TRACE_H

#include "reader/recording.h"

struct trace_piece {
    const struct pp_trace_block *block;
    pp_ref thread;
    uint32_t word_count;
    uint64_t sequence;
    uint64_t overwritten; /* events between the piece before and this one */
};

/* What one thread wrote. */
struct trace_stream {
    int32_t tid;
    char name[17];
    const struct trace_piece *pieces;
    size_t piece_count;
    pp_ticks last;           /* the time of its last event */
    bool runs_on;            /* it was still being traced when the recording ended */
    uint64_t dropped;        /* events after the last piece */
    pp_ticks dropping_since; /* if any were */
};

/* A list of struct trace_stream, in the recording's pool. A running process's rings are copied. */
struct list trace_streams(const struct recording *recording);

/* Call this for each block that is read, so that the file's pages do not pile up in memory. */
void trace_release_pages(const struct recording *recording, size_t blocks_read);

struct trace_cursor {
    const struct trace_piece *next_piece, *end_piece;
    const uint64_t *at, *end;

    /* The event that was read last. */
    pp_ticks ticks;
    enum pp_tag tag;
    uint32_t subject;      /* a function, or for PP_TAG_OTHER an enum pp_event */
    const uint64_t *words; /* the event's further words */
    uint32_t word_count;
    /* A pause or overwritten events came just before it. The caller clears these. */
    bool follows_gap;
    uint64_t overwritten;
};

struct trace_cursor trace_start(const struct trace_stream *stream);
bool trace_next_slowly(struct trace_cursor *cursor);

/* Sets the time to the nearest one that has WORD's low bits. */
static inline void trace_take_time(struct trace_cursor *cursor, uint64_t word) {
    uint64_t step = (word >> PP_TIME_SHIFT) - cursor->ticks;
    cursor->ticks += (uint64_t)((int64_t)(step << PP_TIME_SHIFT) >> PP_TIME_SHIFT);
    cursor->tag = word & ((1 << PP_TAG_BITS) - 1);
    cursor->subject = (uint32_t)(word >> PP_TAG_BITS) & PP_FRAME_FUNCTION;
}

/* Moves to the next event other than PP_EVENT_TIME, or returns false. */
static inline bool trace_next(struct trace_cursor *cursor) {
    uint64_t word = cursor->at != cursor->end ? *cursor->at : 0;
    if (!((word ^ word >> 1) & 1)) /* neither an entry nor an exit */
        return trace_next_slowly(cursor);
    cursor->at++;
    trace_take_time(cursor, word);
    return true;
}

#endif
