/* The runtime's own thread leaves the program as it was, and steps aside where it must. */
#include "support/support.h"

static void build_touchy(void) {
    build("touchy", "services/touchy.c", "-rdynamic");
}

TestSuite(thread, .init = build_touchy);

Test(thread, libc_still_takes_the_program_for_single_threaded) {
    record_ok("on", "./touchy single_threaded");
}

Test(thread, timers_signals_and_the_programs_end_are_its_own) {
    static const char *const commands[] = {"./touchy timers", "./touchy main_leaves_first",
                                           "./touchy bare_exit"};
    static const struct outcome outcomes[] = {{0, "", ""}, {0, "goodbye\n", ""}, {7, "", ""}};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        expect_outcome(record("cpu", commands[i]), outcomes[i]);
        expect_outcome(record("cpu,control", commands[i]), outcomes[i]);
    }
}

/* After the scenario's call there must be two threads again, each with `line` in its status. */
static void check_stepping_aside(const char *scenario, const char *line) {
    if (run("./touchy %s", scenario).status == STATUS_DENIED)
        cr_skip_test("this user may not %s", scenario);
    for (int is_raw = 0; is_raw <= 1; is_raw++) {
        struct job job =
            start_job("PROFPLUG=control,cpu:hz=1000,out=out.prof ./touchy %s %d", scenario, is_raw);
        await_output(&job, "ready");
        expect_number(occurrences(run_ok("cat /proc/%d/task/*/status", job.pid), line), 2);
        expect_number(finish_job(&job).status, 0);
        expect_between(folded_total(folded("out.prof", "PERF_TICKS"), "*;work*"), 85, 115);
        run_ok("rm out.prof");
    }
}

Test(thread, steps_aside_for_unshare) {
    check_stepping_aside("new_namespace", "\nThreads:\t2\n");
}

Test(thread, steps_aside_for_setns) {
    check_stepping_aside("join_namespace", "\nThreads:\t2\n");
}

Test(thread, keeps_no_capability_that_the_program_drops) {
    check_stepping_aside("drop_capabilities", "\nCapPrm:\t0000000000000000\n");
}

Test(thread, does_not_stay_root) {
    check_stepping_aside("drop_root", "\nUid:\t0\t65534\t");
}
