/* On a loaded machine any call may be slow, so a planted one is found by its own event or line. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>

enum { MS = 1000000 };

static void build_program(void) {
    build("program", "waits/requests.c", "-rdynamic");
}

static yajl_val slowest_of(const char *arguments) {
    return parse_json(run_ok("profplug slowest --json --all %s", arguments));
}

static yajl_val record_slowest(const char *words, const char *command) {
    record_ok(words, command);
    return slowest_of("rec");
}

static int64_t line_of(const char *text) {
    return line_in_program("waits/requests.c", text);
}

static yajl_val request(yajl_val slowest, const char *id) {
    for (int i = 0; i < count_at(slowest, "slowest[*]"); i++)
        if (count_at(slowest, "slowest[%d].events[data=%s]", i, id))
            return value_at(slowest, "slowest[%d]", i);
    cr_assert_fail("request %s was not kept", id);
    return NULL;
}

static void ask(const struct job *job, int id) {
    send_input(job, formatted("%d\n", id));
    await_output(job, formatted("done %d\n", id));
}

Test(slow, each_slow_call_has_its_own_reason, .init = build_program) {
    yajl_val slowest = record_slowest("slow:fn=handle:keep=50", "./program serve 5000");
    expect_number(number_at(slowest, "whole_calls"), 5000);
    expect_number(number_at(slowest, "histogram[*].count"), 5000);
    expect_number(count_at(slowest, "others[*]"), 0);

    yajl_val call = request(slowest, "100");
    expect_number(number_at(call, "times[cause=sleep].line"), line_of("the request's sleep"));
    expect_between(number_at(call, "times[cause=sleep].ns"), 75 * MS, INT64_MAX);
    expect_text(text_at(call, "events[*].name"), "request;retry");
    expect_between(number_at(call, "events[name=retry].after_ns"), 75 * MS, INT64_MAX);

    call = request(slowest, "200");
    expect_number(number_at(call, "times[detail=cache_lock].line"), line_of("the request's wait"));
    expect_text(text_at(call, "culprits[0].function"), "rebuild_cache");
    expect_number(number_at(call, "culprits[0].meanwhile.line"), line_of("the holder's sleep"));

    call = request(slowest, "300");
    expect_between(number_at(call, "times[cause=running].ns"), 30 * MS, 60 * MS);
    expect_contains(text_at(call, "times[cause=running].function"), "compress");

    expect_between(number_at(request(slowest, "400"), "minor_faults"), 2000, 2500);

    const char *text = run_ok("profplug slowest --all rec");
    expect_contains(text, "handle: 5,000 calls");
    expect_contains(text, formatted("requests.c:%ld", line_of("the holder's sleep")));
    expect_contains(text, "\"backend was busy\"");
    expect_contains(run_ok("profplug report rec"), "`profplug slowest` explains them");
}

Test(slow, keep_and_over_choose_the_calls, .init = build_program) {
    yajl_val slowest = record_slowest("slow:fn=handle:keep=2", "./program serve 201");
    expect_number(count_at(slowest, "slowest[*]"), 2);
    expect_between(number_at(slowest, "slowest[1].duration_ns"), 60 * MS, INT64_MAX);
    expect_number(number_at(slowest, "slowest[0].duration_ns"), number_at(slowest, "max_ns"));

    slowest = record_slowest("slow:fn=handle:over=1h", "./program serve 50");
    expect_number(number_at(slowest, "whole_calls"), 50);
    expect_number(count_at(slowest, "slowest[*]"), 0);
    expect_contains(run_ok("profplug slowest rec"), "None took as long as");
    expect_contains(run("PROFPLUG=slow:keep=0 ./program serve 1").err, "from 1 to 1000");
}

static int64_t size_after(int calls) {
    record_ok("slow:fn=descend", formatted("./program recurse %d", calls));
    return strtol(run_ok("cat rec/* | wc -c"), NULL, 10);
}

Test(slow, recursion_is_one_call_and_the_file_does_not_grow, .init = build_program) {
    int64_t small = size_after(2000);
    expect_between(size_after(2000000), 0, small + (64 << 10));
    expect_number(number_at(slowest_of("rec"), "whole_calls"), 2000000);
}

Test(slow, it_starts_and_stops_in_a_running_process, .init = build_program) {
    struct job job = start_job("PROFPLUG=paused,quiet,out=live.prof ./program serve_input");
    ask(&job, 1);
    expect_contains(run_ok("profplug ctl %d start slow:fn=handel 2>&1", job.pid), "no function");
    run_ok("profplug ctl %d stop && profplug ctl %d start slow:fn=handle", job.pid, job.pid);
    ask(&job, 2);
    ask(&job, 100);
    yajl_val slowest = slowest_of(formatted("%d", job.pid));
    expect_number(number_at(slowest, "whole_calls"), 2);
    expect_between(number_at(request(slowest, "100"), "times[cause=sleep].ns"), 75 * MS, INT64_MAX);

    run_ok("profplug ctl %d reset", job.pid);
    ask(&job, 3);
    run_ok("profplug ctl %d stop slow", job.pid);
    ask(&job, 4);
    signal_job(&job, SIGKILL);
    expect_text(text_at(slowest_of("live.prof"), "slowest[*].events[*].data"), "3");
}

Test(slow, a_call_that_has_not_returned_is_shown_in_its_wait, .init = build_program) {
    struct job job = start_job("PROFPLUG=slow:fn=wait_for_ever,out=x.prof ./program never_return");
    await_output(&job, "ready");
    run_ok("until profplug slowest %d | grep 'until a signal'; do sleep 0.01; done", job.pid);
    expect_text(text_at(slowest_of("x.prof"), "slowest[*].whole"), "false");
}

Test(slow, regions_count_as_functions, .init = build_program) {
    yajl_val slowest = record_slowest("slow:fn=commit:keep=50", "./program use_regions");
    expect_text(text_at(slowest, "region"), "true");
    expect_number(number_at(slowest, "whole_calls"), 50);
    expect_number(number_at(slowest, "slowest[*].times[cause=sleep].line"),
                  line_of("the region's sleep"));
    expect_number(count_at(slowest, "others[*]"), 0);
}

Test(slow, a_recursive_region_lasts_until_its_outermost_end, .init = build_program) {
    yajl_val slowest = record_slowest("slow:fn=nested", "./program nest_regions 100");
    expect_number(number_at(slowest, "whole_calls"), 1);
    expect_between(number_at(slowest, "max_ns"), 29 * MS, INT64_MAX);
}

Test(slow, regions_past_the_limit_are_counted_as_lost, .init = build_program) {
    record_ok("slow:fn=overlapping*", "./program overlap_regions 40");
    expect_contains(run_ok("profplug report rec"), "8 of the program's own counts were not");
}

Test(slow, a_glob_that_finds_no_probes_says_so, .init = build_program) {
    const char *globs[] = {"no_such_*", "always_inlined"};
    for (size_t i = 0; i < COUNT_OF(globs); i++) {
        struct outcome outcome = record(formatted("slow:fn=%s", globs[i]), "./program use_regions");
        expect_contains(outcome.err, formatted("slow:fn=%s matches no function", globs[i]));
        outcome = run("profplug slowest rec");
        expect_number(outcome.status, 2);
        expect_contains(outcome.err, "inlined");
    }
    const char *error = record("slow:fn=commit:fn=comit:fn=main", "./program use_regions").err;
    expect_contains(error, "profplug: slow:fn=comit matches no function");
}

Test(slow, a_call_lasts_until_its_tail_call_returns, .init = build_program) {
    record_ok("slow:fn=dispatch*", "./program use_tail_calls");
    yajl_val slowest = slowest_of("dispatch rec");
    expect_number(number_at(slowest, "whole_calls"), 50);
    expect_between(number_at(slowest, "max_ns"), 30 * MS, INT64_MAX);
    expect_text(text_at(slowest, "may_be_cut_short"), "false");
    expect_contains(run_ok("profplug slowest dispatch_through rec"), "-fno-optimize-sibling-calls");
}

Test(slow, a_call_that_throws_is_counted_and_lengthens_no_other) {
    build("threads", "waits/threads.cc", "");
    yajl_val slowest = record_slowest("slow:fn=parse:keep=20", "./threads parse_all");
    expect_number(number_at(slowest, "whole_calls"), 9);
    expect_number(number_at(slowest, "partial_calls"), 3);
    expect_between(number_at(slowest, "max_ns"), 30 * MS, INT64_MAX);
    expect_number(count_at(slowest, "slowest[*].times[function=parse_all*]"), 0);
}

Test(slow, a_call_over_the_limit_saves_the_ring, .init = build_program) {
    struct job job = start_job(
        "PROFPLUG=trace,slow:fn=handle:over=70ms:dump,quiet,out=app.prof ./program serve_input");
    ask(&job, 100);
    run_ok("until [ -e app.auto1.prof ]; do sleep 0.01; done");
    expect_contains(text_at(report_of("app.auto1.prof"), "processes[0].reason"), "handle took");
    expect_contains(run_ok("profplug events app.auto1.prof"), "backend was busy");
    expect_contains(run_ok("profplug slowest --trace handle app.auto1.prof"), "in median");
}

Test(slow, of_many_events_the_first_and_the_last_are_kept, .init = build_program) {
    yajl_val slowest = record_slowest("slow:fn=serve", "./program serve 20");
    expect_text(text_at(slowest, "slowest[0].events[*].data"), "0;1;2;3;16;17;18;19");
    expect_contains(run_ok("profplug slowest rec"), "12 events not kept");
}
