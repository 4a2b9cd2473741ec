/* THREAD_USED, THREAD_LIVE and unjoined_thread. */
#include "support/support.h"

static void build_program(void) {
    build("program", "services/starts.c", "-rdynamic");
}

TestSuite(starts, .init = build_program);

static void expect_threads(yajl_val report, int64_t started, int64_t unjoined, bool warns) {
    expect_number(number_at(report, "counters.THREAD_USED.total"), started);
    expect_number(number_at(report, "counters.THREAD_LIVE.total"), unjoined);
    expect_number(count_at(report, "warnings[kind=unjoined_thread]"), warns);
}

Test(starts, forgotten_threads_are_a_warning_at_their_line_under_any_word) {
    static const char *const words[] = {"fd", "calls", "light"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        yajl_val report = record_ok(words[i], "./program forget_some 4");
        expect_threads(report, 5, 4, true);
        expect_number(number_at(report, "warnings[0].count"), 4);
        expect_number(number_at(report, "warnings[0].line"),
                      line_in_program("services/starts.c", "/* forgotten */"));
        expect_number(folded_total(folded("rec", "THREAD_LIVE"), "main;forget_some;forget"), 4);
    }
    expect_contains(run_ok("profplug check rec"), "warning: 4 threads started in forget ended");
    expect_number(run("profplug check --fail-on unjoined_thread rec").status, 1);
    expect_number(run("profplug check --limit THREAD_LIVE=3 rec").status, 1);
    run_ok("echo unjoined_thread:forget >known; profplug check --fail-on all -s known rec");
}

Test(starts, every_join_and_detach_is_seen) {
    yajl_val report = record_ok("cpu", "./program claim_in_every_way");
    expect_threads(report, 10, 0, false);
    expect_number(number_at(report, "counters.THREAD_LIVE.peak"), 1);
    expect_contains(run_ok("profplug check --fail-on unjoined_thread rec"), "checked threads");
    expect_threads(record_ok("lock", "./program claim_in_every_way"), 10, 0, false);
    expect_threads(record_ok("fd", "./program race 1000"), 2001, 0, false);
}

Test(starts, a_join_that_fails_is_none) {
    expect_threads(record_ok("lock", "./program give_up_joining"), 1, 1, true);
}

Test(starts, a_running_process_may_yet_join_a_lone_thread_and_a_reset_forgets) {
    for (int count = 1; count <= 2; count++) {
        struct job job = start_job("PROFPLUG=fd,control,quiet ./program forget_and_stay %d", count);
        await_output(&job, "ready");
        expect_threads(report_of(formatted("%d", job.pid)), count + 1, count, count > 1);
        run_ok("profplug ctl %d reset", job.pid);
        expect_threads(report_of(formatted("%d", job.pid)), 0, 0, false);
        finish_job(&job);
    }
}
