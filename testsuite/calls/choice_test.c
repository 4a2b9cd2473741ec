/* Which functions get probes, and when. */
#include "support/support.h"

static void build_chosen(void) {
    build("chosen", "calls/chosen.cc", "");
}

TestSuite(choice, .init = build_chosen);

static char *calls_under(const char *words) {
    record_ok(words, "./chosen");
    write_file("calls", folded("rec", "CALL_COUNT"));
    return run_ok("LC_ALL=C sort calls");
}

Test(choice, globs_match_source_names) {
    expect_text(calls_under("calls:fn=parse_*"), "parse_body 3\nparse_header 6\n");
    expect_text(calls_under("calls:fn=shop::Till::add"), "shop::Till::add 6\n");
    expect_text(calls_under("time:fn=serve:fn=*::add"), "serve 3\nserve;shop::Till::add 6\n");
}

Test(choice, each_word_has_its_own_functions) {
    expect_text(calls_under("calls:fn=serve,trace:fn=parse_body"), "serve 3\n");
    char *events = run_ok("profplug events rec");
    expect_contains(events, "parse_body");
    expect_lacks(events, "> serve");
}

Test(choice, a_glob_that_matches_nothing_says_so) {
    struct outcome outcome = run("PROFPLUG=calls:fn=always_inlined ./chosen");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "calls:fn=always_inlined matches no function");
}

static bool starts_with_call(const struct job *job) {
    return *run_ok("base=$(grep -m1 chosen /proc/%1$d/maps | cut -d- -f1); "
                   "at=$(nm chosen | sed -n 's/ T _Z5servev$//p'); "
                   "dd if=/proc/%1$d/mem bs=1 count=4 skip=$((0x$base + 0x$at)) status=none | "
                   "od -An -tx1 | grep -E '^ e8 | 1[4-7]$' || true",
                   job->pid);
}

Test(choice, probes_come_and_go_while_threads_run_through_them) {
    static const char *const words[] = {"calls", "time:fn=serve", "trace:size=32K"};
    struct job job = start_job("PROFPLUG=paused,quiet,out=out.prof ./chosen threads");
    await_output(&job, "ready");
    for (size_t round = 0; round < 15; round++) {
        cr_expect(!starts_with_call(&job));
        run_ok("profplug ctl %d start %s", job.pid, words[round % COUNT_OF(words)]);
        cr_expect(starts_with_call(&job));
        run_ok("profplug ctl %d stop", job.pid);
    }
    expect_number(finish_job(&job).status, 0);
    char *calls = folded("out.prof", "CALL_COUNT");
    expect_between(folded_total(calls, "*serve"), 1, INT64_MAX);
    expect_number(folded_total(calls, "*serve*serve*") + folded_total(calls, "*add;*"), 0);
}

Test(choice, a_module_that_is_loaded_during_a_start_has_whole_paths) {
    build("late", "calls/late_module.c", "-I$SOURCE/include");
    run_ok("$CC -O2 $PLUGIN -fPIC -shared -DMODULE $PROGRAMS/calls/late_module.c -o module.so");
    record_ok("paused", "./late");
    char *calls = folded("rec", "CALL_COUNT");
    expect_number(folded_total(calls, "main;in_module"), 1);
    expect_number(folded_total(calls, "*in_module"), 1);
    /* The child has no probes, so it must not claim that nothing was called. */
    expect_text(run_ok("for file in rec/*; do profplug report --json $file | "
                       "jq '.counters | has(\"CALL_COUNT\")'; done | sort"),
                "false\ntrue\n");
}
