/* A little of everything, from compatibility/everything.c, by an earlier release and by this one.
 */
#include "compatibility/fixtures.h"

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
    expect_text(text_at(events_in(recording), "events[name=squared].values[1]"), "1;4;9");
}

Test(releases, a_recording_of_format_1_opens_whole) {
    unpack_fixture("format-1.prof", "old.prof");
    check_everything("old.prof");
}

Test(releases, an_object_of_abi_1_still_records) {
    skip_unless_x86_64();
    unpack_fixture("abi-1.x86_64.s", "old.s");
    run_ok("$CC -pthread old.s -o old");
    record_ok("all,trace", "env PROFPLUG_RUNTIME=$BUILD/lib/libprofplug.so.0 ./old");
    check_everything("rec");
}

Test(releases, this_release_gives_the_same_answers) {
    build("new", "compatibility/everything.c", "-I$SOURCE/include");
    record_ok("all,trace", "./new");
    check_everything("rec");
}
