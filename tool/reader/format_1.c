/* Format 1, in which a path is a chain of functions that ends in one site. The structs here are
   that version's layout, and never change. */
#include "reader/decoder.h"

#include "base/pool.h"

#include <sys/param.h>

enum { HOLD_GAP_OFFSET = 172 }; /* in the header */

struct site_1 {
    struct pp_record record;
    pp_ref library;
    uint32_t location_count;
    struct location_1 {
        pp_ref function, file;
        uint32_t line, flags;
    } locations[];
};

struct lock_class_1 {
    struct pp_record record;
    pp_ref name, file;
    uint32_t line;
    uint16_t kind, is_static;
    pp_ref first_use;
    uint64_t folded_count;
    struct pp_lock_totals folded;
};

struct thread_1 {
    struct pp_record record;
    int32_t tid;
    uint32_t is_finished;
    uint64_t thread_count;
    char name[16];
    pp_ticks started, ended;
    pp_ref stack, held_locks, awaited, awaited_use;
    pp_ticks waiting_since;
    uint32_t wait_is_timed;
    uint64_t events_dropped;
    pp_ticks dropping_since, timed_until;
};

enum {
    FRAME_FUNCTION = (1 << 26) - 1,
    FRAME_HELD = 1 << 26, /* the function made a tail call, and its frame was kept */
    FRAME_GONE = 1 << 27, /* the function that it tail-called has replaced it */
    FRAME_UNTIMED = 1 << 28,
};

struct stack_1 {
    struct pp_record record;
    uint64_t no_frame;
    int32_t top, limit; /* offsets from `top`: of the innermost frame, and of the frames' end */
    uint32_t leaf;      /* 2 * function + 1 while a short leaf function runs, or else even */
    uint32_t unused;
    struct frame_1 {
        uint32_t function; /* with FRAME_ flags */
        pp_ref node;
        uint64_t sp;
        pp_ticks entered;
    } frames[];
};

static void decode_site(const struct recording *recording, const void *bytes,
                        struct recorded_site *site) {
    const struct site_1 *record = bytes;
    site->kind = SITE_IN_PARENT;
    site->library = recording_string(recording, record->library);
    size_t count = RECORD_ITEMS(record, locations, record->location_count);
    for (const struct location_1 *at = record->locations; at < record->locations + count; at++)
        add_location(recording, site,
                     (struct recorded_location){recording_string(recording, at->function),
                                                recording_string(recording, at->file), at->line,
                                                at->flags & PP_IN_SYSTEM_HEADER});
}

static void decode_lock_class(const struct recording *recording, const void *bytes,
                              struct recorded_lock_class *lock_class) {
    const struct lock_class_1 *record = bytes;
    *lock_class = (struct recorded_lock_class){
        .name = recording_string(recording, record->name),
        .file = recording_string(recording, record->file),
        .line = record->line,
        .kind = record->kind,
        .is_static = record->is_static,
        .first_use = record->first_use,
        .folded_count = record->folded_count,
        .folded = record->folded,
    };
}

static void decode_thread(const void *bytes, struct recorded_thread *thread) {
    const struct thread_1 *record = bytes;
    *thread = (struct recorded_thread){
        .tid = record->tid,
        .is_live = !record->is_finished,
        .thread_count = record->thread_count,
        .events_dropped = record->events_dropped,
        .started = record->started,
        .ended = record->ended,
        .dropping_since = record->dropping_since,
        .timed_until = record->timed_until,
        .calls = record->stack,
        .held_locks = record->held_locks,
        .calls_are_whole = true,
        .awaited = record->awaited,
        .awaited_use = record->awaited_use,
        .wait = {record->awaited ? record->waiting_since : 0, .awaits = PP_AWAITS_LOCK,
                 .is_timed = record->wait_is_timed != 0},
    };
    memcpy(thread->name, record->name, sizeof record->name);
}

/* How many frames lie below both offsets. */
static size_t depth_of(int32_t top, int32_t limit) {
    int64_t size = sizeof(struct frame_1);
    int64_t first = offsetof(struct stack_1, frames) - offsetof(struct stack_1, top);
    return (size_t)MAX(0, (MIN(top + size, limit) - first) / size);
}

/* Paths leave out a frame that tail-called a plugin-built function. Such a callee starts exactly
   `hold_gap` bytes down the real stack. The root always stays. */
static bool is_hidden(const struct frame_1 *frames, size_t i, size_t depth, uint32_t hold_gap) {
    uint32_t function = frames[i].function;
    if (!(function & FRAME_FUNCTION) || (function & FRAME_GONE))
        return true;
    return i > 0 && i + 1 < depth && (function & FRAME_HELD) &&
           frames[i].sp - frames[i + 1].sp == hold_gap;
}

static void decode_calls(const struct recording *recording, const void *bytes,
                         struct recorded_calls *calls) {
    const struct stack_1 *record = bytes;
    int32_t top = record->top;
    uint32_t leaf = record->leaf, hold_gap;
    memcpy(&hold_gap, recording->bytes + HOLD_GAP_OFFSET, sizeof hold_gap);
    size_t depth = RECORD_ITEMS(record, frames, depth_of(top, record->limit));
    calls->functions = pool_alloc(recording->pool, (depth + 1) * sizeof *calls->functions);
    for (size_t i = 0; i < depth; i++) {
        struct frame_1 frame = record->frames[i];
        if (!is_hidden(record->frames, i, depth, hold_gap))
            calls->functions[calls->count++] = frame.function & FRAME_FUNCTION;
        if (frame.node && !(frame.function & FRAME_UNTIMED))
            calls->timed_node = frame.node;
    }
    if (leaf & 1)
        calls->functions[calls->count++] = leaf / 2;
    calls->missing = (int64_t)(depth_of(top, INT32_MAX) - depth);
}

static void decode_stack(const struct recording *recording, pp_ref node,
                         struct recorded_stack *stack) {
    (void)recording;
    stack->node = node;
}

/* Format 1 does not describe its counters, so they are inferred from the words. */
static void list_counters(const struct recording *recording, struct list *counters) {
    static const struct {
        uint32_t word;
        struct recorded_counter counter;
    } known[] = {
        {PP_WORD_FD_USED, {"FD_USED", .resource = PP_DESCRIPTORS, .kind = PP_COUNTER_SUM}},
        {PP_WORD_FD_LIVE, {"FD_LIVE", .resource = PP_DESCRIPTORS, .kind = PP_COUNTER_LEVEL}},
        {PP_WORD_MEM, {"MEM_TOTAL", .resource = PP_HEAP, .kind = PP_COUNTER_SUM}},
        {PP_WORD_MEM, {"MEM_LIVE", .resource = PP_HEAP, .kind = PP_COUNTER_LEVEL}},
        {PP_WORD_MEM, {"MEM_MAX", .resource = PP_HEAP, .kind = PP_COUNTER_MAXIMUM}},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (recording->header.words & known[i].word)
            list_add(counters, &known[i].counter);
}

const struct decoder format_1_decoder = {
    .least_size = {[PP_SITE] = sizeof(struct site_1),
                   [PP_LOCK_CLASS] = sizeof(struct lock_class_1),
                   [PP_THREAD] = sizeof(struct thread_1),
                   [PP_STACK] = sizeof(struct stack_1)},
    .site = decode_site,
    .lock_class = decode_lock_class,
    .thread = decode_thread,
    .calls = decode_calls,
    .stack = decode_stack,
    .counters = list_counters,
};
