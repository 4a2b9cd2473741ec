/* What a release wrote must keep working. testsuite/fixtures/ has a recording of each format
   version and the plugin's output for each ABI version, all from compatibility/everything.c.
   Fixtures are added with a new version, and never changed. */
#include "support/support.h"

#define FIXTURES "$SOURCE/testsuite/fixtures"

static void check_everything(const char *recording) {
    yajl_val report = report_of(recording);
    expect_text(text_at(report, "descriptors[*].target"), "/dev/null;/dev/null");
    expect_text(text_at(report, "descriptors[fd=3].stack[*]"), "main;leak");
    expect_number(number_at(report, "descriptors[fd=3].line"), 21);
    expect_number(number_at(report, "counters.FD_USED.total"), 3);
    expect_number(count_at(report, "exhaustions[*]"), 1);
    expect_number(number_at(report, "locks[name=shards?1?].locked"), 2);
    expect_number(count_at(report, "problems[kind=double_close]"), 1);
    expect_number(count_at(report, "problems[kind=lock_order]"), 1);
    expect_number(number_at(report, "stopwatches[name=whole run].laps"), 1);
    expect_between(number_at(report, "counters.PERF_TICKS.total"), 1, INT64_MAX);
    expect_number(folded_total(folded(recording, "rows"), "main"), 6);
    expect_between(folded_total(folded(recording, "MEM_LIVE"), "main"), 1000, INT64_MAX);

    const char *calls = folded(recording, "CALL_COUNT");
    expect_number(folded_total(calls, "main;square"), 3);
    expect_number(folded_total(calls, "main;leak"), 3);
    expect_number(folded_total(calls, "worker;nest"), 1);
    const char *events = run_ok("profplug events --json %s | paste -sd,", recording);
    yajl_val timeline = parse_json(formatted("{\"events\": [%s]}", events));
    expect_text(text_at(timeline, "events[name=squared].values[1]"), "1;4;9");
}

Test(releases, a_recording_of_format_1_opens_whole) {
    run_ok("gunzip <" FIXTURES "/format-1.prof.gz >old.prof");
    check_everything("old.prof");
}

Test(releases, an_object_of_abi_1_still_records) {
    if (run("$CC -dumpmachine | grep -q x86_64").status != 0)
        cr_skip_test("the fixture is x86-64 code");
    run_ok("gunzip <" FIXTURES "/abi-1.x86_64.s.gz >old.s && $CC -pthread old.s -o old");
    record_ok("all,trace", "env PROFPLUG_RUNTIME=$BUILD/lib/libprofplug.so.0 ./old");
    check_everything("rec");
}

Test(releases, this_release_gives_the_same_answers) {
    build("new", "compatibility/everything.c", "-I$SOURCE/include");
    record_ok("all,trace", "./new");
    check_everything("rec");
}
