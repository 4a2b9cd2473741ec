#include "timeline/traces.h"

#include "reader/recording.h"

#include <signal.h>

/* calls.c: six a round, and worker, run_rounds and last_words. */
static int64_t events_in(int64_t rounds) {
    return 6 * rounds + 6;
}

Test(tracing, calls_come_in_order_with_the_headers_facts) {
    build_and_record("calls.c", "trace", "1 1");
    yajl_val events = events_of("--thread worker0 rec"), summary = summary_of("rec");
    expect_text(text_at(events, "events[kind=enter].name"),
                "worker;run_rounds;outer;inner;inner;last_words");
    expect_text(text_at(events, "events[kind=exit].name"),
                "inner;inner;outer;last_words;run_rounds;worker");
    expect_text(text_at(summary, "threads[*].name"), "app;worker0");
    expect_number(number_at(summary, "threads[0].tid"), number_at(summary, "processes[0].pid"));
    expect_text(text_at(summary, "processes[0].command"), "./app 1 1");
    expect_text(text_at(summary, "processes[0].host"), run_ok("printf %%s \"$(uname -n)\""));
    expect_contains(text_at(summary, "processes[0].kernel"), run_ok("printf %%s \"$(uname -r)\""));
    expect_contains(run_ok("profplug --version"), text_at(summary, "processes[0].version"));
    expect_contains(run_ok("profplug events rec"), "      > outer\n");
}

Test(tracing, a_stream_keeps_everything_in_eight_bytes_an_event) {
    build_and_record("calls.c", "trace:stream:size=32K", "4 200000");
    yajl_val summary = summary_of("rec");
    expect_number(number_at(summary, "threads[name=worker*].events"), 4 * events_in(200000));
    expect_number(number_at(summary, "threads[*].overwritten"), 0);
    expect_number(number_at(summary, "threads[*].dropped"), 0);
    int64_t events = 4 * events_in(200000);
    expect_between(strtol(run_ok("cat rec/* | wc -c"), NULL, 10), 8 * events,
                   8 * events * 102 / 100 + (2 << 20));
}

Test(tracing, the_blocks_of_all_threads_form_runs_that_a_reader_can_pass_over) {
    build_and_record("calls.c", "trace:stream", "4 200000");
    struct recording recording;
    struct recording_file file = {.path = run_ok("printf %%s rec/*")};
    cr_assert_null(recording_open(&recording, &file));
    const struct list *blocks = &recording.records[PP_TRACE_BLOCK];
    int64_t followers = 0;
    LIST_EACH (const struct pp_trace_block, block, blocks) {
        cr_assert(block->record.type == PP_TRACE_BLOCK);
        followers += (int64_t)block->followers;
    }
    /* Only each thread's first records and paths come between blocks. */
    expect_between((int64_t)blocks->count, 1000, INT64_MAX);
    expect_between((int64_t)blocks->count - followers, 1, 25);
}

Test(tracing, a_ring_keeps_the_newest_and_says_what_it_lost) {
    build_and_record("calls.c", "trace:size=64K", "1 10000");
    yajl_val summary = summary_of("rec"), events = events_of("--thread worker0 rec");
    int64_t kept = number_at(summary, "threads[1].events");
    expect_between(kept, (48 << 10) / 8 - 200, (64 << 10) / 8);
    expect_text(text_at(events, "events[0].kind"), "overwritten");
    expect_number(number_at(events, "events[0].lost"), events_in(10000) - kept);
    expect_text(text_at(events, "events[1].name"), "worker");
    expect_text(text_at(events, "events[2].name"), "run_rounds");
    expect_text(text_at(events, "events[2].start_unseen"), "true");
    expect_number(count_at(events, "events[name=last_words]"), 2);
    expect_number(count_at(checked_chrome("rec"), "traceEvents[name=*events overwritten]"), 1);
}

Test(tracing, stop_keeps_the_oldest_and_says_where_it_stopped) {
    build_and_record("calls.c", "trace:stop:size=64K", "1 10000");
    yajl_val summary = summary_of("rec"), events = events_of("--thread worker0 rec");
    int64_t kept = number_at(summary, "threads[1].events");
    int last = (int)count_at(events, "events[*]") - 1;
    expect_between(kept, (64 << 10) / 8 - 200, (64 << 10) / 8);
    expect_number(count_at(events, "events[start_unseen=true]"), 0);
    expect_number(count_at(events, "events[name=last_words]"), 0);
    expect_text(text_at(events, "events[%d].kind", last), "dropped");
    expect_number(number_at(events, "events[%d].lost", last), events_in(10000) - kept);
    checked_chrome("rec");
}

Test(tracing, a_stream_that_fills_its_file_counts_the_rest) {
    build_app("calls.c");
    expect_number(record("trace:stream", "prlimit --fsize=1000000 ./app 1 100000").status, 0);
    yajl_val summary = summary_of("rec");
    int64_t dropped = number_at(summary, "threads[1].dropped");
    expect_between(dropped, 1, events_in(100000));
    expect_number(number_at(summary, "threads[1].events") + dropped, events_in(100000));
}

Test(tracing, a_wrapped_ring_has_whole_stacks_after_sigkill) {
    build_app("calls.c");
    expect_number(record("trace:size=32K", "./app 1 10000 kill").status, 128 + SIGKILL);
    yajl_val events = events_of("--thread worker0 rec");
    expect_text(text_at(events, "events[end_unseen=true].name"), "last_words;run_rounds;worker");
    expect_number(count_at(events, "events[kind=enter]"), count_at(events, "events[kind=exit]"));
    checked_chrome("rec");
}

Test(tracing, a_stack_too_deep_to_restate_still_ends_in_order) {
    build_and_record("calls.c", "trace:stream", "1 1000 deep");
    yajl_val events = events_of("rec");
    expect_number(count_at(events, "events[name=descend]"), 10000);
    expect_number(count_at(events, "events[start_unseen=true]"), 0);
    expect_number(count_at(events, "events[end_unseen=true]"), 0);
    record_ok("trace:size=128K", "./app 1 10000 deep");
    events = events_of("--thread worker0 rec");
    expect_number(count_at(events, "events[end_unseen=true]"), 0);
    expect_text(text_at(events, "events[%d].name", (int)count_at(events, "events[*]") - 1),
                "worker");
}

Test(tracing, a_ring_can_be_read_while_it_turns) {
    build_app("calls.c");
    struct job job = start_job("PROFPLUG=trace:size=256K,out=live.prof ./app 1 100000 forever");
    await_output(&job, "ready");
    for (int round = 0; round < 5; round++) {
        yajl_val trace = checked_chrome(formatted("%d", job.pid));
        expect_between(count_at(trace, "traceEvents[name=outer]"), 1, INT64_MAX);
        expect_number(count_at(trace, "traceEvents[name=*unknown*]"), 0);
    }
    signal_job(&job, SIGKILL);
    checked_chrome("live.prof");
}

Test(tracing, threads_that_follow_each_other_stay_apart) {
    build_and_record("calls.c", "trace", "200 1 in-turn");
    yajl_val summary = summary_of("rec");
    expect_number(count_at(summary, "threads[name=worker*]"), 200);
    expect_number(count_at(summary, "threads[events=12]"), 200);
    expect_number(count_at(summary, "threads[name=worker7]"), 1);
}

Test(tracing, nocalls_keeps_the_other_events) {
    build_and_record("server.c", "trace:nocalls,lock,fd", "");
    yajl_val events = events_of("rec");
    expect_number(count_at(events, "events[kind=enter]"), 0);
    expect_number(count_at(events, "events[kind=open]"), 2002);
    expect_number(count_at(events, "events[kind=acquire]"), 2002);
    expect_number(count_at(events, "events[name=served]"), 2001);
    expect_contains(text_at(events, "events[kind=wait].function"), "look_up");
}

Test(tracing, throttle_drops_tiny_calls_but_counts_them) {
    build_and_record("calls.c", "trace:stream,throttle", "1 1000000");
    expect_between(number_at(summary_of("rec"), "threads[1].events"), 200, events_in(1000000) / 4);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*;inner"), 2000000);
    expect_number(count_at(events_of("rec"), "events[end_unseen=true]"), 0);
}

static void check_turns(const char *words) {
    build_and_record("processes.c", words, "");
    yajl_val events = events_of("rec");
    const char *turns = "-1";
    for (int turn = 0; turn < 200; turn++)
        turns = formatted("%s;%d", turns, turn);
    expect_text(text_at(events, "events[name=turn].values[0]"), turns);
    expect_text(text_at(events, "events[kind=end].name"), "before the fork");
    expect_between(number_at(summary_of("rec"), "processes[*].start_ns"), 20000000, INT64_MAX);
    checked_chrome("rec");
}

Test(tracing, processes_share_one_time_base) {
    check_turns("trace");
    check_turns("trace,clock:monotonic");
}

Test(tracing, events_in_signal_handlers_are_all_kept) {
    build_app("signals.c");
    int64_t events = strtol(record("trace:stream", "./app").out, NULL, 10);
    expect_number(number_at(summary_of("rec"), "threads[0].events"), events);
}

Test(tracing, bad_requests_say_why) {
    build_and_record("calls.c", "fd", "1 1");
    expect_contains(run("profplug events rec").err, "has no trace; record one with PROFPLUG=trace");
    expect_number(run("profplug export --format chrome rec").status, 2);
    record_ok("trace", "./app 1 1");
    expect_contains(run("profplug events --thread nobody rec").err, "no traced thread matches");
    expect_contains(run("profplug events --from 2s --to 1s rec").err, "later than");
    expect_contains(run("profplug events --from 1h rec").err, "past the end");
    expect_contains(run("profplug events --from 2 --to 3 rec").err, "--to is 3 ns, before the");
    expect_contains(run("profplug events rec >/dev/full").err, "No space left");
}
