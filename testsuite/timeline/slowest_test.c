#include "timeline/traces.h"

#include <signal.h>

static yajl_val slowest(const char *arguments) {
    return parse_json(run_ok("profplug slowest --json %s rec", arguments));
}

Test(slowest, follows_the_examples_stall_through_two_threads) {
    run_ok("$CC -O2 -pthread $PLUGIN -I$SOURCE/include $SOURCE/examples/stall.c -o stall");
    record_ok("trace,lock", "./stall");
    yajl_val result = slowest("write_record");
    expect_number(number_at(result, "whole_calls"), 1000);
    yajl_val stall = value_at(result, "slowest[0].stalls[0]");
    expect_text(text_at(stall, "lock"), "table_has_room");
    expect_text(text_at(stall, "culprit.did"), "signal");
    expect_text(text_at(stall, "culprit.thread"), "compactor");
    expect_text(text_at(stall, "culprit.region"), "compaction");
    expect_text(text_at(stall, "culprit.stalls[0].lock"), "disk_lock");
    expect_text(text_at(stall, "culprit.stalls[0].culprit.thread"), "backup");
    expect_text(text_at(stall, "culprit.stalls[0].culprit.parts[name=copy_files].callers[*]"),
                "backup");
    char *text = run_ok("profplug slowest write_record rec");
    expect_contains(text, "for table_has_room, in make_room at stall.c:");
    expect_contains(text, "Thread backup (");
    expect_text(run_ok("profplug slowest write_record rec | LC_ALL=C.UTF-8 sed -n '/.\\{101\\}/p'"),
                "");
}

Test(slowest, names_the_holder_and_agrees_with_the_events) {
    build_and_record("server.c", "trace,lock", "");
    yajl_val result = slowest("serve"), call = value_at(result, "slowest[0]");
    const char *sorted = "profplug events --json rec | grep '\"exit\",\"name\":\"serve\"' | "
                         "grep -o '[0-9]*}' | sort -n";
    int64_t median = strtol(run_ok("%s | sed -n 1001p", sorted), NULL, 10);
    expect_between(number_at(result, "median.duration_ns"), median * 99 / 100, median * 101 / 100);
    expect_number(number_at(call, "duration_ns"), strtol(run_ok("%s | tail -1", sorted), NULL, 10));
    expect_between(number_at(call, "parts[kind=wait].total_ns"), 200000000,
                   number_at(call, "duration_ns"));
    expect_text(text_at(call, "parts[kind=wait].callers[*]"), "look_up");
    expect_text(text_at(call, "stalls[0].culprit.thread"), "evictor");
    expect_number(number_at(call, "stalls[0].culprit.line"),
                  line_in_program("timeline/server.c", "long hold *"));
    expect_between(number_at(call, "stalls[0].culprit.parts[name=write_back].own_ns"), 200000000,
                   number_at(call, "stalls[0].wait_ns"));
}

Test(slowest, takes_a_region_with_no_calls_traced) {
    build_and_record("server.c", "trace:nocalls,lock", "");
    expect_text(text_at(slowest("request"), "slowest[0].stalls[0].culprit.function"), "evict");
    expect_contains(run("profplug slowest serve rec").err, "trace:nocalls");
}

Test(slowest, explains_a_call_that_never_returned) {
    build_app("server.c");
    expect_number(record("trace,lock", "./app die").status, 128 + SIGKILL);
    yajl_val result = slowest("serve");
    expect_number(number_at(result, "whole_calls"), 1990);
    expect_text(text_at(result, "slowest[0].whole"), "false");
    expect_text(text_at(result, "slowest[0].stalls[0].culprit.thread"), "evictor");
    expect_contains(run_ok("profplug slowest serve rec"), "1. at least ");
}

Test(slowest, says_what_the_recording_lacks) {
    build_and_record("server.c", "trace:size=32K", "");
    char *text = run_ok("profplug slowest serve rec");
    expect_contains(text, "The trace has lost ");
    expect_contains(text, "add lock to PROFPLUG");
    struct outcome missing = run("profplug slowest absent rec");
    expect_number(missing.status, 2);
    expect_contains(missing.err, "no function or region 'absent'");
    expect_contains(run("profplug slowest --top 1001 serve rec").err, "--top takes");
    expect_contains(run("profplug slowest rec/* serve").err, "name the function first");
}

Test(slowest, counts_a_recursion_once) {
    build_and_record("calls.c", "trace", "2 1 deep");
    expect_number(number_at(slowest("descend"), "whole_calls"), 2);
    run_ok("profplug slowest --all descend rec");
}

Test(slowest, takes_a_name_without_its_namespace) {
    build_and_record("throws.cc", "trace", "");
    expect_text(text_at(slowest("Table::put"), "slowest[*].name"), "store::Table::put");
    expect_text(text_at(slowest("'p*t'"), "slowest[*].name"), "store::Table::put");
}

Test(slowest, blames_the_mutexs_holder_after_an_early_signal) {
    build_and_record("woken.c", "trace,lock", "");
    yajl_val stall = value_at(slowest("await_job"), "slowest[0].stalls[0]");
    expect_text(text_at(stall, "lock"), "has_job");
    expect_text(text_at(stall, "culprit.did"), "hold");
    expect_between(number_at(stall, "culprit.parts[name=write_log].total_ns"), 400000000,
                   number_at(stall, "held_ns"));
    expect_contains(run_ok("profplug slowest await_job rec"), "held the mutex for");
}

Test(slowest, does_not_blame_anyone_for_a_timeout) {
    build_and_record("woken.c", "trace,lock", "");
    expect_number(count_at(slowest("doze"), "slowest[0].stalls[0].culprit"), 0);
    expect_contains(run_ok("profplug slowest doze rec"), "The wait timed out.");
}

Test(slowest, names_no_call_where_throttle_may_hide_a_slower_one) {
    build_and_record("rarely_slow.c", "trace,throttle", "");
    yajl_val result = slowest("look_up");
    expect_number(count_at(result, "slowest[*]"), 0);
    expect_number(count_at(result, "slowest_traced[*]"), 3);
    expect_number(number_at(result, "throttled_calls"), 200000);
    char *text = run_ok("profplug slowest look_up rec | tr -s '\\n ' ' '");
    expect_contains(text, "Its slowest call is unknown");
    expect_contains(text, "its caller serve,");
    expect_between(number_at(slowest("serve"), "slowest[0].duration_ns"), 200000000, INT64_MAX);
    expect_text(text_at(slowest("'*'"), "slowest[0].name"), "main");

    record_ok("trace", "./app");
    expect_between(number_at(slowest("look_up"), "slowest[0].duration_ns"), 200000000, INT64_MAX);
}
