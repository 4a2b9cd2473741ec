/* The program's own events and regions. */
#include "api/calls.h"
#include "api/names.h"
#include "base/text.h"
#include "paths/thread.h"
#include "slow/slow.h"
#include "trace/trace.h"

enum { MOST_BYTES = (PP_LONGEST_EVENT - 2) * sizeof(uint64_t) };

enum { EVENT_WORDS = PP_WORD_TRACE | PP_WORD_SLOW };

PP_INLINE bool wants_events(void) {
    return (pp.counting & EVENT_WORDS) && pp_thread_records();
}

/* Gives the event to `slow`, and starts it in the trace. Returns its words there, or null if it is
   not traced. */
static uint64_t *begin_event(enum pp_event event, uint64_t label, const void *data, size_t count,
                             uint32_t word_count) {
    if (pp_counts_slow())
        pp_note_event_for_slow(event, label, data, count);
    return pp.counting & PP_WORD_TRACE ? pp_trace_event(event, word_count, pp_now()) : NULL;
}

/* Each event's first word, which is written last: a reader passes over one that is still 0. */
PP_INLINE uint64_t label_of(const char *name, uint32_t code) {
    if (!name)
        return (uint64_t)PP_NO_NAME << 32 | code;
    pp_ref string = pp_name(name, code);
    return (uint64_t)(string ? string : PP_LOST_NAME) << 32;
}

PP_INLINE void fill_values(uint64_t *words, uint64_t label, const int64_t *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        words[1 + i] = (uint64_t)values[i];
    pp_publish(words, label);
}

__attribute__((noinline)) static void add_values(const char *name, uint32_t code,
                                                 const int64_t *values, uint32_t count) {
    if (!wants_events())
        return;
    uint64_t label = label_of(name, code);
    uint64_t *words = begin_event(PP_EVENT_VALUES, label, values, count, 1 + count);
    if (words)
        fill_values(words, label, values, count);
}

/* The common case, which calls nothing and so saves no registers. */
PP_INLINE bool try_add_values(const char *name, uint32_t code, const int64_t *values,
                              uint32_t count) {
    if (pp_unlikely(!pp_local.seat || pp.uses_monotonic_clock || pp_counts_slow()))
        return false;
    uint64_t string = !name ? PP_NO_NAME : code ? pp_known_literal(name) : 0;
    if (pp_unlikely(!string))
        return false;
    pp_ticks now = pp_read_counter();
    uint64_t *words = pp_try_reserve(2 + count, now);
    if (pp_unlikely(!words))
        return false;
    fill_values(pp_begin_event(words, PP_EVENT_VALUES, 1 + count, now),
                string << 32 | (name ? 0 : code), values, count);
    return true;
}

void pp_api_values(const char *name, uint32_t code, const int64_t *values, uint32_t count) {
    if (!(pp.counting & EVENT_WORDS))
        return;
    /* Most events are short, and a constant count leaves no loop. */
    bool is_added = count == 2   ? try_add_values(name, code, values, 2)
                    : count == 1 ? try_add_values(name, code, values, 1)
                                 : try_add_values(name, code, values, count);
    if (!is_added)
        add_values(name, code, values, count);
}

static void add_bytes(enum pp_event event, uint64_t label, const void *start, size_t size) {
    uint32_t stored = size < MOST_BYTES ? (uint32_t)size : MOST_BYTES;
    uint64_t *words = begin_event(event, label, start, size, 2 + (stored + 7) / 8);
    if (!words)
        return;
    words[1] = (uint64_t)stored << 32 | (size < UINT32_MAX ? size : UINT32_MAX);
    pp_copy(words + 2, start, stored);
    pp_publish(words, label);
}

void pp_api_bytes(const char *name, uint32_t code, const void *start, size_t size) {
    if (wants_events())
        add_bytes(PP_EVENT_BYTES, label_of(name, code), start, start ? size : 0);
}

void pp_api_text(const char *name, uint32_t code, const char *text) {
    if (wants_events())
        add_bytes(PP_EVENT_TEXT, label_of(name, code), text, text ? pp_length(text) : 0);
}

static void add_edge(enum pp_event event, uint64_t label) {
    pp_ticks now = pp_now();
    pp_settle_wall_if_due(now);
    pp_trace_pair(event, (uint32_t)(label >> 32), (uint32_t)label, now);
    if (pp_counts_slow())
        (event == PP_EVENT_REGION_BEGIN ? pp_begin_slow_region : pp_end_slow_region)(label >> 32);
}

/* Returns the recording's identity in the high half and the name in the low. A region that ends in
   a forked child is then ignored, since its name refers to the parent's recording. */
uint64_t pp_api_begin(const char *name, uint32_t code) {
    if (!wants_events())
        return 0;
    uint64_t label = label_of(name, code);
    add_edge(PP_EVENT_REGION_BEGIN, label);
    return (uint64_t)pp.identity << 32 | label >> 32;
}

void pp_api_leave(uint64_t region) {
    if (wants_events() && region >> 32 == pp.identity)
        add_edge(PP_EVENT_REGION_END, region << 32);
}

void pp_api_end(const char *name, uint32_t code) {
    if (wants_events())
        add_edge(PP_EVENT_REGION_END, label_of(name, code));
}
