#include "control/counting.h"

#include "base/blind_spots.h"
#include "base/clock.h"
#include "base/options.h"
#include "base/text.h"
#include "cpu/sampler.h"
#include "declared/hooks.h"
#include "descriptors/table.h"
#include "heap/blocks.h"
#include "heap/levels.h"
#include "heap/mappings.h"
#include "heap/memory.h"
#include "paths/counters.h"
#include "paths/thread_counts.h"
#include "probes/patch.h"
#include "probes/shadow.h"
#include "slow/slow.h"
#include "trace/trace.h"

#include <errno.h>
#include <time.h>

/* Those that are counted only because another word is built on them. */
static uint32_t implied_words;

uint32_t pp_settle_words(uint32_t asked) {
    uint32_t words = pp_with_implied_words(asked);
    implied_words = words & ~asked;
    return words;
}

uint32_t pp_asked_words(void) {
    return pp.counting & ~implied_words;
}

static void prepare_to_count(uint32_t words) {
    pp_describe_counters(words);
    for (struct pp_seat *seat = pp_load(&pp_seats); seat && (words & PP_WORD_SLOW);
         seat = seat->next)
        pp_forget_slow_regions(seat);
    if (words & PP_WORD_TIME)
        pp_start_timing();
    if (words & (PP_WORD_TRACE | PP_WORD_TRACE_CALLS))
        pp_trace_restart();
}

/* Each thread's shadow stack is made anew at its next probe. */
static void change_probes(void) {
    pp_patch_all_modules();
    if (!(pp.counting & PP_PROBED_WORDS))
        for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
            pp_publish(&seat->thread->stack, 0);
}

void pp_count_words(uint32_t words) {
    uint32_t before = pp.counting;
    words &= ~pp_words_hindered_by(PP_BLIND_FILTER);
    words = pp_settle_words(words & ~PP_WORD_CONTROL) | (before & PP_WORD_CONTROL);
    if ((before ^ words) & PP_WORD_WALL)
        pp_settle_samples();
    if (before & ~words & PP_WORD_CPU)
        pp_stop_sampling();
    prepare_to_count(words & ~before);
    if (!(before & ~PP_WORD_CONTROL) && words != before)
        pp.header->counting_since = pp_now();
    pp.header->words |= words;
    pp_publish(&pp.tracked, pp.tracked | pp_words_to_track(words));
    pp_publish(&pp.counting, words);
    pp.header->counting = words;
    pp_follow_heap_words(before);
    if (words & ~before & PP_WORD_CPU)
        pp_start_sampling();
    if ((before ^ words) & PP_WORD_WALL)
        (words & PP_WORD_WALL ? pp_start_wall : pp_stop_wall)();
    if (words & PP_WORD_SLOW)
        pp_reconsider_slow_calls();
    if (before & ~words & PP_WORD_TIME)
        pp_stop_timing();
    if ((before | words) & PP_PROBED_WORDS)
        change_probes();
}

#define ZERO_FROM(record, field)                                                                   \
    pp_zero(&(record)->field, (size_t)((char *)((record) + 1) - (char *)&(record)->field))

static void zero_lock_record(void *record, enum pp_type type) {
    if (type == PP_LOCK_CLASS)
        ((struct pp_lock_class *)record)->folded = (struct pp_lock_totals){0};
    else if (type == PP_LOCK)
        ((struct pp_lock *)record)->totals = (struct pp_lock_totals){0};
    else if (type == PP_LOCK_USE)
        ZERO_FROM((struct pp_lock_use *)record, locked);
    else if (type == PP_HISTOGRAM)
        ZERO_FROM((struct pp_histogram *)record, longest);
}

static void zero_record(void *record) {
    enum pp_type type = pp_load(&((struct pp_record *)record)->type);
    struct pp_gauge *gauge = record;
    struct pp_problem *problem = record;
    struct pp_declared_resource *resource = record;
    switch (type) {
    case PP_NODE:
        ZERO_FROM((struct pp_node *)record, calls);
        break;
    case PP_TALLY:
        ZERO_FROM((struct pp_tally *)record, count);
        break;
    case PP_GAUGE:
        gauge->level.peak = gauge->level.value;
        ZERO_FROM(gauge, last_peak);
        break;
    case PP_HEAP_HISTORY:
        ZERO_FROM((struct pp_heap_history *)record, levels);
        break;
    case PP_CLOSING:
        ((struct pp_closing *)record)->count = 0;
        break;
    case PP_DECLARED_RESOURCE:
        resource->acquired = 0;
        resource->live.peak = resource->live.value;
        break;
    case PP_HISTORY:
        ZERO_FROM((struct pp_history *)record, slots);
        break;
    case PP_STOPWATCH:
        ZERO_FROM((struct pp_stopwatch *)record, laps);
        break;
    case PP_THREAD:
        ((struct pp_thread *)record)->run_queue_ns = 0;
        break;
    case PP_WALL_TIME:
        ((struct pp_wall_time *)record)->count = ((struct pp_wall_time *)record)->ns = 0;
        break;
    case PP_SLOW_SUBJECT:
        ((struct pp_slow_subject *)record)->abandoned = 0;
        break;
    case PP_SLOW_TIMES:
        ZERO_FROM((struct pp_slow_times *)record, worth_keeping);
        break;
    case PP_SLOW_CALL:
        ((struct pp_slow_call *)record)->ended = 0;
        break;
    case PP_PROBLEM: /* a cycle is found only once, and its edges remain */
        problem->count = pp_is_cycle(problem->kind) ? problem->count : 0;
        break;
    default:
        zero_lock_record(record, type);
    }
}

/* Levels are lowered one thing at a time, as by close and free, which may be racing with this. */
static void uncount_descriptors(void) {
    for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));) {
        uint16_t open = PP_FD_OPEN;
        if (pp_load(&at->state) != open)
            continue;
        pp_ref gauge = at->gauge;
        if (__atomic_compare_exchange_n(&at->state, &open, PP_FD_UNCOUNTED, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
            pp_lower_gauge(gauge, &pp.header->descriptors, 1, 1);
    }
}

/* Threads add to their counters with no atomic operation, so one that is in the middle of an event
   could put an old sum back. With counting off, each pass leaves time for those to finish. */
void pp_reset_counters(void) {
    enum { PASSES = 2, GRACE_NS = 1000000 };
    uint32_t words = pp_asked_words();
    pp_count_words(words & (PP_WORD_TRACE | PP_WORD_TRACE_CALLS));
    for (int pass = 0; pass < PASSES; pass++) {
        struct timespec grace = {0, GRACE_NS};
        while (pp_syscall(SYS_nanosleep, &grace, &grace) == -EINTR)
            continue;
        uncount_descriptors();
        pp_uncount_threads();
        pp_forget_blocks();
        pp_remove_mappings(0, UINTPTR_MAX, UINT64_MAX);
        pp_uncount_declared();
        for (struct pp_record *record = NULL; (record = pp_next_record(record));)
            zero_record(record);
    }
    pp.header->descriptors.peak = pp.header->descriptors.value;
    pp.header->unjoined_threads.peak = pp.header->unjoined_threads.value;
    pp.header->mapped.peak = pp.header->mapped.value;
    pp_reset_heap_peak();
    pp.header->counting_since = pp_now();
    pp_count_words(words);
}
