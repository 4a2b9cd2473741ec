/* The program's own signals must work as in the plain build while CPU samples arrive. */
#include "support/support.h"

static void build_signals(void) {
    build("signals", "host/signals.c", "-rdynamic");
    command_timeout_seconds = 30;
}

TestSuite(signals, .init = build_signals);

Test(signals, a_wait_under_a_mask_ends_only_once_a_handler_has_run) {
    record_ok("on", "./signals wait_with_mask");
    const char *ticks = folded("rec", "PERF_TICKS");
    expect_between(folded_total(ticks, "*"), 140, INT64_MAX); /* 300 ms, at 500 a second */
}

Test(signals, the_programs_handler_decides_whether_a_call_is_restarted) {
    record_ok("on", "./signals interrupt_reads 0");
    record_ok("on", "./signals interrupt_reads 1");
}

Test(signals, samples_go_on_after_every_signal_is_reset_past_libc) {
    record_ok("on", "./signals reset_every_signal");
    expect_between(folded_total(folded("rec", "PERF_TICKS"), "*reset_every_signal*"), 1, INT64_MAX);
}

Test(signals, a_child_that_asks_to_be_traced_is_not_stopped_for_samples) {
    if (run("./signals trace_child").status == STATUS_DENIED)
        cr_skip_test("cannot trace a process here");
    expect_contains(text_at(record_ok("on", "./signals trace_child"), "missing[*].message"),
                    "timer");
}

Test(signals, every_kind_of_signal_gives_back_the_programs_own_handler) {
    record_ok("on", "./signals get_handler_back");
}
