/* Writing the calling thread's timeline. The thread must be seated. */
#ifndef PROFPLUG_RUNTIME_TRACE_H
#define PROFPLUG_RUNTIME_TRACE_H

#include "base/clock.h"
#include "paths/thread.h"

/* Its high half counts the times that tracing has been switched on. */
extern uint64_t pp_trace_run __attribute__((visibility("hidden")));

/* An event stores only the low bits of the clock, so each new epoch starts with the whole time.
   Epochs are short enough for a reader to tell a step forward from a step back. */
enum { PP_EPOCH_BITS = PP_TIME_BITS - 2 };

PP_INLINE uint64_t pp_epoch_of(pp_ticks now) {
    return (now >> PP_EPOCH_BITS) + __atomic_load_n(&pp_trace_run, __ATOMIC_RELAXED);
}

PP_INLINE uint64_t pp_event_word(enum pp_tag tag, uint32_t subject, pp_ticks now) {
    return now << PP_TIME_SHIFT | subject << PP_TAG_BITS | tag;
}

/* Reserves COUNT words for one event, or returns null if the block or the epoch must change first.
   A signal handler that comes before they are filled in gets the words after them. */
PP_INLINE uint64_t *pp_try_reserve(uint32_t count, pp_ticks now) {
    if (pp_unlikely(pp_epoch_of(now) != pp_local.trace.epoch))
        return NULL;
    struct pp_trace_block *block = pp_local.trace.block;
    uint32_t first = pp_own_fetch_add(&block->reserved_words, count);
    if (pp_unlikely(first > PP_BLOCK_WORDS - count)) {
        pp_own_fetch_add(&block->uncounted_words, count);
        return NULL;
    }
    if (count > 1)
        pp_own_fetch_add(&block->uncounted_words, count - 1);
    return &block->words[first];
}

/* The same, after making room; null only if the event is dropped, which is counted. */
uint64_t *pp_reserve_slowly(uint32_t count, pp_ticks now);

PP_KEEPS_REGISTERS void pp_trace_word_slowly(uint64_t event, pp_ticks now);

PP_INLINE void pp_trace_function(enum pp_tag tag, uint32_t function, pp_ticks now) {
    uint64_t *word = pp_try_reserve(1, now);
    if (pp_likely(word))
        *word = pp_event_word(tag, function, now);
    else
        pp_trace_word_slowly(pp_event_word(tag, function, now), now);
}

enum { PP_LONGEST_EVENT = PP_BLOCK_WORDS / 4 };

/* Writes the first of an event's reserved WORDS, and returns the COUNT others. */
PP_INLINE uint64_t *pp_begin_event(uint64_t *words, enum pp_event event, uint32_t count,
                                   pp_ticks now) {
    words[0] = pp_event_word(PP_TAG_OTHER, count << PP_EVENT_BITS | event, now);
    pp_in_order();
    return words + 1;
}

/* Starts an event, and returns its COUNT following words, zeroed, for the caller to fill in; or
   null. COUNT is at most PP_LONGEST_EVENT. */
PP_INLINE uint64_t *pp_trace_event(enum pp_event event, uint32_t count, pp_ticks now) {
    uint64_t *words = pp_try_reserve(1 + count, now);
    if (pp_unlikely(!words) && !(words = pp_reserve_slowly(1 + count, now)))
        return NULL;
    return pp_begin_event(words, event, count, now);
}

/* An event with the one word "high:low", if the trace is on. */
PP_INLINE void pp_trace_pair(enum pp_event event, uint32_t high, uint32_t low, pp_ticks now) {
    uint64_t *word =
        pp_unlikely(pp.counting & PP_WORD_TRACE) ? pp_trace_event(event, 1, now) : NULL;
    if (word)
        *word = (uint64_t)high << 32 | low;
}

/* Writes an event that lists the shadow stack as it is now. */
void pp_trace_stack(pp_ticks now);

/* Tracing is about to be switched on again: each thread's next event says so, with its stack. */
void pp_trace_restart(void);

/* Copies the thread's name into its block, since the next thread in its seat will overwrite it. */
void pp_trace_keep_name(void);

#endif
