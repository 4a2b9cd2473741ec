/* A signal handler may come between any two instructions of a probe. */
#include "support/support.h"

#include <stdlib.h>

enum { CALLS_PER_ROUND = 1002 };

static void build_stepped(void) {
#ifndef __x86_64__
    cr_skip_test("only on x86-64 can a program step through itself");
#endif
    build("stepped", "calls/stepped.c", "-I$SOURCE/include");
}

TestSuite(handlers, .init = build_stepped);

/* Returns the number of upsets. One more round has none. */
static int64_t upset_by(const char *upset) {
    struct outcome outcome = record("paused", formatted("./stepped 'calls:fn=*_call' '%s'", upset));
    expect_number(outcome.status, 0);
    int64_t upsets = strtol(outcome.out, NULL, 10);
    expect_between(upsets, 50, 900);
    return upsets;
}

static int64_t counted_calls(void) {
    return folded_total(folded("rec", "CALL_COUNT"), "first_call");
}

Test(handlers, one_that_switches_stacks_changes_no_count) {
    int64_t rounds = upset_by("switch") + 1;
    expect_number(counted_calls(), rounds * CALLS_PER_ROUND);
}

Test(handlers, one_that_jumps_out_loses_at_most_that_call) {
    int64_t upsets = upset_by("jump");
    int64_t calls = (upsets + 1) * CALLS_PER_ROUND;
    expect_between(counted_calls(), calls - upsets, calls);
}

/* The call before the upset counts, and the interrupted one may. */
Test(handlers, one_that_meets_new_words_leaves_nothing_of_the_old) {
    static const char *const words[] = {"calls:fn=second_call", "trace:fn=*_call"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        int64_t upsets = upset_by(words[i]);
        expect_between(counted_calls() - CALLS_PER_ROUND, upsets, 2 * upsets);
    }
}

Test(handlers, one_that_fills_the_trace_lets_the_interrupted_event_finish) {
    build("program", "timeline/last_event.c", "-I$SOURCE/include");
    struct outcome outcome = record("trace:nocalls:stop:size=32K", "./program");
    expect_number(outcome.status, 0);
    expect_between(strtol(outcome.out, NULL, 10), 10, 900);
}
