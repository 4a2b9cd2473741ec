#include "control/counting.h"

#include "base/blind_spots.h"
#include "base/clock.h"
#include "base/options.h"
#include "code/loader_lock.h"
#include "control/subsystems.h"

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

/* There has been a reset while nothing was counted, and nothing has been counted since. */
static PP_PER_RECORDING bool is_blank;

/* The counters of earlier words would show zero for a time in which they did not count. */
static void forget_earlier_words(void) {
    pp.header->words &= PP_WORD_CONTROL | PP_WORD_TRACE | PP_WORD_TRACE_CALLS;
    pp_withdraw_counters();
    is_blank = false;
}

void pp_count_words(uint32_t words) {
    uint32_t before = pp.counting;
    words &= ~pp_words_hindered_by(PP_BLIND_FILTER);
    words = pp_settle_words(words & ~PP_WORD_CONTROL) | (before & PP_WORD_CONTROL);
    if (is_blank && words != before)
        forget_earlier_words();
    pp_describe_counters_of(words & ~before);
    pp_tell_subsystems(prepare, words & ~before);
    if (!(before & ~PP_WORD_CONTROL) && words != before)
        pp.header->counting_since = pp_now();
    pp.header->words |= words;
    pp_publish(&pp.tracked, pp.tracked | pp_words_to_track(words));
    pp_publish(&pp.counting, words);
    pp.header->counting = words;
    pp_tell_subsystems_in_reverse(stop, before & ~words);
    pp_tell_subsystems(start, words & ~before);
}

/* Threads add to their counters with no atomic operation, so one that is in the middle of an event
   could put an old sum back. With counting off, each pass leaves time for those to finish. */
void pp_reset_counters(void) {
    enum { PASSES = 2, GRACE_NS = 1000000 };
    uint32_t words = pp_asked_words();
    pp_hold_forks(); /* or a child would keep counting off for good */
    pp_count_words(words & (PP_WORD_TRACE | PP_WORD_TRACE_CALLS));
    for (int pass = 0; pass < PASSES; pass++) {
        struct timespec grace = {0, GRACE_NS};
        while (pp_syscall(SYS_nanosleep, &grace, &grace) == -EINTR)
            continue;
        pp_tell_subsystems_in_reverse(reset);
        for (struct pp_record *record = NULL; (record = pp_next_record(record));)
            pp_tell_subsystems(reset_record, record, pp_load(&record->type));
    }
    pp.header->counting_since = pp_now();
    pp_count_words(words);
    is_blank = !(words & ~PP_WORD_CONTROL);
    pp_release_forks();
}
