#include "trace/trace.h"

#include "base/options.h"
#include "base/text.h"

#define RUN_STEP (1ULL << 32)

enum { MOST_STACK_FUNCTIONS = PP_BLOCK_WORDS }; /* they take half of a block */

/* The blocks of one seat. In ring mode they are reused, oldest first. */
struct pp_trace_ring {
    struct pp_trace_block *newest;
    uint64_t capacity;
    pp_ref blocks[];
};

uint64_t pp_trace_run = RUN_STEP;

void pp_trace_restart(void) {
    pp_shared_add(&pp_trace_run, RUN_STEP);
}

void pp_trace_keep_name(void) {
    struct pp_trace_block *block = pp_local.trace.block;
    if (block)
        pp_copy(block->thread_name, pp_local.thread->name, sizeof block->thread_name);
}

/* Starts an event that only helps the reader, and is left out of the count of events. */
static uint64_t *add_bookkeeping(enum pp_event event, uint32_t count, pp_ticks now) {
    uint64_t *words = pp_try_reserve(1 + count, now);
    if (!words)
        return NULL;
    pp_own_fetch_add(&pp_local.trace.block->uncounted_words, 1);
    return pp_begin_event(words, event, count, now);
}

static bool add_time(pp_ticks now) {
    pp_local.trace.epoch = pp_epoch_of(now);
    uint64_t *word = add_bookkeeping(PP_EVENT_TIME, 1, now);
    if (word)
        *word = now;
    return word;
}

static bool is_on_timeline(const struct pp_frame *frame) {
    return frame->function & PP_FRAME_TRACED;
}

/* A shadow stack from before the words changed is stale, so it is written as empty. The thread's
   next probe will replace it. */
static bool add_stack(pp_ticks now) {
    bool is_current = pp_local.generations.probes == pp.generations.probes;
    const struct pp_frame *frames = is_current ? pp_local.stack->frames + 1 : NULL;
    uint32_t depth = 0;
    for (uint32_t i = 0; is_current && i < pp_local.stack->depth; i++)
        depth += is_on_timeline(&frames[i]);
    uint32_t listed = depth < MOST_STACK_FUNCTIONS ? depth : MOST_STACK_FUNCTIONS;
    uint64_t *words = add_bookkeeping(PP_EVENT_STACK, 1 + (listed + 1) / 2, now);
    if (!words)
        return false;
    words[0] = (uint64_t)depth << 32 | listed;
    for (uint32_t done = 0; done < listed; frames++) {
        if (!is_on_timeline(frames))
            continue;
        words[1 + done / 2] |= (uint64_t)(frames->function & PP_FRAME_FUNCTION) << done % 2 * 32;
        done++;
    }
    return true;
}

/* Writes the time and, after a pause or in a new block, the stack. */
static bool add_bearings(pp_ticks now, bool was_paused, bool is_new_block) {
    return add_time(now) && (!was_paused || add_bookkeeping(PP_EVENT_RESUMED, 0, now)) &&
           (!(was_paused || is_new_block) || !(pp.counting & PP_WORD_TRACE_CALLS) ||
            add_stack(now));
}

static struct pp_trace_ring *ring_of(struct pp_seat *seat) {
    uint64_t capacity = pp_options.trace_size / sizeof(struct pp_trace_block);
    size_t listed = pp_options.trace_mode == PP_TRACE_RING ? capacity : 0;
    if (!seat->ring && (seat->ring = pp_allocate(sizeof *seat->ring + listed * sizeof(pp_ref))))
        seat->ring->capacity = capacity;
    return seat->ring;
}

/* An empty block to follow SEQUENCE earlier ones, or null. */
static struct pp_trace_block *take_block(struct pp_trace_ring *ring, uint64_t sequence) {
    enum pp_trace_mode mode = pp_options.trace_mode;
    struct pp_trace_block *block = NULL;
    if (mode == PP_TRACE_STREAM || sequence < ring->capacity)
        block = pp_begin_record(sizeof *block);
    if (mode != PP_TRACE_RING)
        return block;
    if (block) {
        ring->blocks[sequence] = pp_ref_of(block);
        return block;
    }
    if (sequence < 2)
        return NULL;
    if (sequence < ring->capacity) /* the file is full, so the ring stays as large as it is */
        ring->capacity = sequence;
    block = pp_at(ring->blocks[sequence % ring->capacity]);
    pp_publish(&block->sequence, 0);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    pp_zero_words(block->words, PP_BLOCK_WORDS);
    block->reserved_words = block->uncounted_words = 0;
    return block;
}

/* Keeps pp_trace_block.followers up to date. A reused block of a ring neither adds to the run nor
   ends it. */
static void count_follower(struct pp_trace_block *block) {
    static PP_PER_RECORDING struct pp_trace_block *first;
    if (!first || block > first + first->followers + 1)
        first = block;
    else if (block == first + first->followers + 1)
        pp_publish(&first->followers, first->followers + 1);
}

static bool start_block(pp_ticks now, bool was_paused) {
    struct pp_trace_ring *ring = ring_of(pp_local.seat);
    const struct pp_trace_block *last = ring ? ring->newest : NULL;
    uint64_t sequence = last ? last->sequence : 0;
    uint64_t events = last ? last->events_before + last->reserved_words - last->uncounted_words : 0;
    struct pp_trace_block *block = ring ? take_block(ring, sequence) : NULL;
    if (!block)
        return false;
    block->thread = pp_ref_of(pp_local.thread);
    block->tid = pp_local.tid;
    block->events_before = events;
    ring->newest = pp_local.trace.block = block;
    pp_trace_keep_name();
    add_bearings(now, was_paused, true);
    pp_publish(&block->sequence, sequence + 1);
    count_follower(pp_finish(block, PP_TRACE_BLOCK));
    pp_refine_clock(false);
    return true;
}

/* Growing the file can take long. This marks such a delay, so that it is not taken for the
   program's own time. */
static void own_up_to_delay(pp_ticks since) {
    enum { LEAST_DELAY_US = 20 };
    pp_ticks now = pp_now();
    if (now - since > pp_microseconds(LEAST_DELAY_US) && pp_epoch_of(now) == pp_local.trace.epoch &&
        add_bookkeeping(PP_EVENT_DELAY_BEGIN, 0, since))
        add_bookkeeping(PP_EVENT_DELAY_END, 0, now);
}

/* Leaves room for any event at time NOW, or else starts dropping them. */
static void make_room(pp_ticks now) {
    pp_enter_critical();
    const struct pp_trace_block *block = pp_local.trace.block;
    bool has_room = block && block->reserved_words < PP_BLOCK_WORDS - PP_LONGEST_EVENT - 4;
    bool was_paused = block && pp_local.trace.epoch / RUN_STEP != pp_epoch_of(now) / RUN_STEP;
    if (!(has_room && add_bearings(now, was_paused, false)) && !start_block(now, was_paused)) {
        /* The block stays, since this may be a handler that has interrupted pp_try_reserve. */
        pp_local.trace.epoch = 0;
        pp_local.thread->dropping_since = now;
    } else if (block && block != pp_local.trace.block) {
        own_up_to_delay(now);
    }
    pp_leave_critical();
}

uint64_t *pp_reserve_slowly(uint32_t count, pp_ticks now) {
    while (!pp_local.thread->dropping_since) {
        make_room(now);
        uint64_t *words = pp_try_reserve(count, now);
        if (words)
            return words;
    }
    pp_own_add(&pp_local.thread->events_dropped, 1);
    return NULL;
}

PP_KEEPS_REGISTERS void pp_trace_word_slowly(uint64_t event, pp_ticks now) {
    uint64_t *word = pp_reserve_slowly(1, now);
    if (word)
        *word = event;
}

void pp_trace_stack(pp_ticks now) {
    while (!pp_local.thread->dropping_since && !add_stack(now))
        make_room(now);
}
