/* Recordings of format 1 give the answers that their programs are known to have. */
#include "compatibility/fixtures.h"

enum { REQUESTS = 400, LONG_HOLD_NS = 100000000 };

static int64_t in_hang(const char *text) {
    return line_in_program("compatibility/hang.c", text);
}

static int64_t in_requests(const char *text) {
    return line_in_program("compatibility/requests.c", text);
}

static void unpack(void) {
    unpack_fixture("format-1-killed.prof", "killed.prof");
    unpack_fixture("format-1-stream.prof", "stream.prof");
    unpack_fixture("format-1-snapshot.prof", "snapshot.prof");
}

TestSuite(format_1, .init = unpack);

Test(format_1, stacks_shows_the_deadlock_of_a_killed_process) {
    yajl_val stacks = parse_json(run_ok("profplug stacks --json killed.prof"));
    expect_text(text_at(stacks, "threads[name=hang].stack[*]"), "main;watch");
    yajl_val teller = value_at(stacks, "threads[name=teller]");
    expect_text(text_at(teller, "stack[*]"), "teller;transfer");
    expect_number(number_at(teller, "holds[lock=accounts].line"), in_hang("transfer holds"));
    expect_number(number_at(teller, "waits[lock=journal].line"), in_hang("transfer waits"));
    yajl_val auditor = value_at(stacks, "threads[name=auditor]");
    expect_text(text_at(auditor, "stack[*]"), "auditor;audit");
    expect_number(number_at(auditor, "holds[lock=journal].line"), in_hang("audit holds"));
    expect_number(number_at(auditor, "waits[lock=accounts].line"), in_hang("audit waits"));
    expect_number(count_at(stacks, "deadlocks[*]"), 1);
    expect_contains(run_ok("profplug stacks killed.prof"), "deadlock of 2 threads");
}

Test(format_1, a_killed_process_is_reported_checked_and_traced) {
    yajl_val report = report_of("killed.prof");
    expect_text(text_at(report, "processes[*].state"), "killed");
    expect_text(text_at(report, "problems[*].kind"), "deadlock;lock_order");
    expect_text(text_at(report, "descriptors[*].target"), "/dev/zero");
    struct outcome check = run("profplug check killed.prof");
    expect_number(check.status, 1);
    expect_contains(check.out, formatted("hang.c:%d: note: and waits for journal",
                                         (int)in_hang("transfer waits")));
    yajl_val events = events_in("killed.prof");
    expect_number(count_at(events, "events[kind=acquire]"), 2);
    expect_text(text_at(events, "events[kind=wake].end_unseen"), "true;true");
}

Test(format_1, descriptors_keep_recursion_inlining_and_the_librarys_name) {
    yajl_val report = report_of("stream.prof");
    expect_number(count_at(report, "descriptors[*]"), 2);
    yajl_val deep = value_at(report, "descriptors[fd=3]");
    const char *stack = "main;descend;descend;descend;descend;descend;open_inline";
    expect_text(text_at(deep, "stack[*]"), stack);
    expect_text(text_at(deep, "frames[*].function"), stack);
    expect_number(number_at(deep, "line"), in_requests("/* inlined"));
    expect_number(count_at(report, "missing[kind=recursion]"), 1);
    yajl_val indirect = value_at(report, "descriptors[fd=4]");
    expect_text(text_at(indirect, "function"), "use_library");
    expect_text(text_at(indirect, "via"), "libstore.so");
    expect_number(number_at(indirect, "line"), in_requests("through the library"));

    struct outcome check = run("profplug check stream.prof");
    expect_number(check.status, 1);
    expect_number(occurrences(check.out, "[leak]"), 2);
    expect_contains(check.out, "via libstore.so");
}

Test(format_1, counters_keep_their_paths) {
    const char *calls = folded("stream.prof", "CALL_COUNT");
    expect_number(folded_total(calls, "main;descend"), 5);
    expect_number(folded_total(calls, "main;hand_over"), 1);
    expect_number(folded_total(calls, "main;open_last"), 1);
    expect_number(folded_total(calls, "main;serve;look_up"), REQUESTS);
    expect_number(folded_total(folded("stream.prof", "FD_USED"), "main;open_last"), 1);
    expect_text(folded("stream.prof", "MEM_TOTAL"), "main;use_heap 53000\n");
    expect_text(folded("stream.prof", "MEM_LIVE"), "main;use_heap 3000\n");
    expect_text(folded("stream.prof", "MEM_MAX"), "main;use_heap 50000\n");
    expect_text(folded("stream.prof", "rows"), "main;serve 800\n");
    expect_between(folded_total(folded("stream.prof", "CALL_TIME"), "evict;write_back"),
                   LONG_HOLD_NS, 2 * LONG_HOLD_NS);

    yajl_val report = report_of("stream.prof"), lock = value_at(report, "locks[name=cache_lock]");
    expect_number(number_at(report, "counters.MEM_LIVE.peak"), 53000);
    expect_number(number_at(report, "counters.FD_LIVE.peak"), 3);
    expect_number(number_at(lock, "locked"), REQUESTS + 1);
    expect_number(number_at(lock, "contended"), 1);
    expect_number(number_at(lock, "blame[function=evict].line"), in_requests("the long hold"));
    expect_between(number_at(lock, "blame[*].wait_ns"), LONG_HOLD_NS, number_at(lock, "wait_ns"));
}

Test(format_1, a_stream_has_every_event) {
    yajl_val events = events_in("stream.prof");
    expect_text(text_at(events, "events[name=greeting].text"), "h\xc3\xa9llo \"world\"");
    expect_text(text_at(events, "events[name=packet].bytes"), "0001feff");
    expect_text(text_at(events, "events[code=7].values[*]"), "42");
    expect_number(number_at(events, "events[name=served].values[0]"), 399 * REQUESTS / 2);
    expect_number(number_at(events, "events[name=served].values[1]"), -399 * REQUESTS / 2);
    expect_number(count_at(events, "events[kind=begin]"), REQUESTS);
    expect_number(count_at(events, "events[name=request]"), 2 * REQUESTS);
    expect_number(count_at(events, "events[name=look_up]"), 2 * REQUESTS);
    expect_text(text_at(events, "events[kind=open].function"), "open_inline;use_library;open_last");
    expect_text(text_at(events, "events[kind=open].via"), "null;libstore.so;null");
    expect_number(number_at(events, "events[target=/dev/full].line"),
                  in_requests("in tail position"));
}

Test(format_1, slowest_names_the_holder) {
    yajl_val result = parse_json(run_ok("profplug slowest --json serve stream.prof"));
    expect_number(number_at(result, "whole_calls"), REQUESTS);
    expect_text(text_at(result, "slowest[0].region"), "request");
    yajl_val stall = value_at(result, "slowest[0].stalls[0]");
    expect_number(number_at(stall, "line"), in_requests("the long wait"));
    expect_text(text_at(stall, "culprit.thread"), "evictor");
    expect_number(number_at(stall, "culprit.line"), in_requests("the long hold"));
    expect_between(number_at(stall, "culprit.parts[name=write_back].own_ns"), LONG_HOLD_NS,
                   number_at(stall, "wait_ns"));
}

Test(format_1, a_snapshot_has_the_first_half) {
    yajl_val report = report_of("snapshot.prof");
    expect_text(text_at(report, "processes[*].state"), "snapshot");
    expect_text(text_at(report, "processes[*].reason"), "halfway");
    expect_text(text_at(report, "descriptors[*].target"), "/dev/null;/dev/zero;/dev/full");
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), REQUESTS / 2);
    expect_number(number_at(report, "counters.rows.total"), REQUESTS);
    expect_number(count_at(events_in("snapshot.prof"), "events[name=served]"), REQUESTS / 2);
    run_ok("profplug diff snapshot.prof stream.prof | grep -E '[+]201 +200 +401 +LOCK_COUNT'");
}

static char *exported(const char *format) {
    return run_ok("profplug export --format %s -o exported stream.prof && gzip -cdf exported",
                  format);
}

Test(format_1, every_export_has_its_figures) {
    const char *metrics = exported("prometheus");
    expect_contains(metrics, "profplug_lock_count_total{program=\"requests\"} 401\n");
    expect_contains(metrics, "profplug_mem_live_bytes{program=\"requests\"} 3000\n");
    expect_contains(metrics, "profplug_own_value{program=\"requests\",name=\"rows\"} 800\n");
    expect_contains(exported("igprof"), "use_library");
    expect_contains(exported("html"), "cache_lock");
    yajl_val chrome = parse_json(exported("chrome"));
    expect_number(count_at(chrome, "traceEvents[name=served]"), REQUESTS);
    exported("pprof");
    const char *top = run_ok("$(ls /usr/lib/go*/pkg/tool/*/pprof | tail -n 1) -lines -top "
                             "-sample_index=LOCK_BLAME exported");
    expect_contains(top, formatted("evict requests.c:%d", (int)in_requests("the long hold")));
}
