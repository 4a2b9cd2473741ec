#include "timeline/traces.h"

#include <signal.h>
#include <string.h>

Test(chrome, has_calls_waits_holds_descriptors_and_events) {
    build_and_record("server.c", "trace,lock,fd,calls", "");
    yajl_val trace = checked_chrome("rec"), report = report_of("rec");
    expect_number(count_at(trace, "traceEvents[name=look_up]") / 2,
                  folded_total(folded("rec", "CALL_COUNT"), "*;look_up"));
    expect_number(count_at(trace, "traceEvents[name=hold cache_lock]") / 2,
                  number_at(report, "locks[name=cache_lock].locked"));
    expect_number(count_at(trace, "traceEvents[cat=fd]") / 2,
                  number_at(report, "counters.FD_USED.total"));
    expect_text(text_at(trace, "traceEvents[name=wait for cache_lock].ph"), "B;E");
    expect_text(text_at(trace, "traceEvents[name=fd 3 /dev/zero].args.closed"), "never");
    expect_number(count_at(trace, "traceEvents[ph=X]"), 2001);
    expect_number(number_at(trace, "traceEvents[name=served].args.values[0]"), 2000 * 2001 / 2);
    expect_text(text_at(trace, "traceEvents[name=thread_name].args.name"), "app;evictor");
    expect_contains(text_at(trace, "traceEvents[name=FD_LIVE].args.open"), "1;2;1;2;1;");
}

Test(chrome, a_wrapped_ring_still_has_the_leak_and_the_true_level) {
    build_and_record("server.c", "trace:size=32K,lock,fd", "");
    yajl_val trace = checked_chrome("rec");
    expect_text(text_at(trace, "traceEvents[name=fd 3 /dev/zero].args.closed"), "never");
    char *levels = text_at(trace, "traceEvents[name=FD_LIVE].args.open");
    expect_number(strspn(levels, "12;"), strlen(levels));
}

Test(chrome, min_duration_keeps_what_was_long) {
    build_and_record("server.c", "trace,lock,fd", "");
    yajl_val trace = checked_chrome("--min-duration 190ms rec");
    expect_text(text_at(trace, "traceEvents[ph=E].name"),
                run_ok("profplug events --json rec | awk -F'\"' '/\"kind\":\"(exit|wake)\"/ {"
                       "if (substr($17, 2) + 0 >= 190e6) printf \"%%s%%s%%s\", n++ ? \";\" : \"\","
                       " $10 == \"wake\" ? \"wait for \" : \"\", $14}'"));
    expect_text(text_at(trace, "traceEvents[name=serve].ph"), "B;E");
    expect_text(text_at(trace, "traceEvents[cat=hold].args.function"), "evict");
}

Test(chrome, from_and_to_cut_through_open_calls) {
    build_and_record("server.c", "trace,lock,fd", "");
    int64_t wait_us = number_at(events_of("rec"), "events[kind=wait].ns") / 1000;
    int64_t from = wait_us + 50000, to = wait_us + 100000;
    yajl_val trace = checked_chrome(formatted("--from %ldus --to %ldus rec", from, to));
    const char *both_ends = formatted("%ld.000;%ld.000", from, to);
    expect_number(count_at(trace, "traceEvents[ph=B]"), 6);
    expect_text(text_at(trace, "traceEvents[name=main].ts"), both_ends);
    expect_text(text_at(trace, "traceEvents[name=request].ts"), both_ends);
    expect_text(text_at(trace, "traceEvents[name=fd 4 /dev/null].ts"), both_ends);
    expect_text(text_at(trace, "traceEvents[name=FD_LIVE].args.open"), "2");
    expect_number(count_at(trace, "traceEvents[name=served]"), 0);
    expect_contains(run("profplug export --format chrome --from 1h rec").err, "past the end");
}

Test(chrome, bad_input_leaves_an_earlier_export_alone) {
    build_and_record("calls.c", "fd", "1 1");
    write_file("trace.json", "earlier");
    expect_number(run("profplug export --format chrome -o trace.json rec").status, 2);
    expect_text(read_file("trace.json"), "earlier");
}

Test(chrome, takes_one_process_of_several) {
    build_and_record("processes.c", "trace", "");
    const char *pid = text_at(summary_of("rec"), "processes[1].pid");
    yajl_val trace = checked_chrome(formatted("--process %s rec", pid));
    expect_text(text_at(trace, "traceEvents[name=process_name].pid"), pid);
}

Test(chrome, regions_that_do_not_nest_get_tracks_of_their_own) {
    build_and_record("api.c", "trace", "regions");
    yajl_val trace = checked_chrome("rec");
    expect_text(text_at(trace, "traceEvents[name=crossing].ph"), "b;e");
    expect_text(text_at(trace, "traceEvents[ph=X].name"), "inner;outer");
}

Test(chrome, a_deep_stack_goes_on_in_further_tracks) {
    build_and_record("deep.c", "trace", "");
    yajl_val trace = checked_chrome("rec");
    expect_number(count_at(trace, "traceEvents[name=descend]"), 2 * 1000);
    expect_number(count_at(trace, "traceEvents[ph=X]") + count_at(trace, "traceEvents[ph=b]"),
                  1000);
    expect_number(count_at(trace, "traceEvents[name=thread_name]"), 6);
    expect_contains(text_at(trace, "traceEvents[name=thread_name].args.name"), " from depth 1000");
}

Test(chrome, a_wait_lasts_until_sigkill) {
    build_app("server.c");
    expect_number(record("trace,lock", "./app die").status, 128 + SIGKILL);
    yajl_val trace = checked_chrome("--min-duration 190ms rec");
    expect_text(text_at(trace, "traceEvents[name=wait for cache_lock].ph"), "B;E");
    expect_text(text_at(trace, "traceEvents[cat=hold].args.end_unseen"), "true");
}

Test(chrome, memory_does_not_follow_the_length_of_the_trace) {
    build_and_record("calls.c", "trace:stream", "2 1500000");
    /* The trace has 144 MB. Mapping it takes no data segment; copying it would. */
    expect_number(run("prlimit --data=16000000 profplug export --format chrome "
                      "--min-duration 1ms rec")
                      .status,
                  0);
}

Test(chrome, shows_progress_only_on_a_terminal) {
    build_and_record("calls.c", "trace", "1 50000");
    const char *command = "profplug export --format chrome --min-duration 1ms -o out.json rec";
    expect_text(run("%s", command).err, "");
    expect_contains(run_ok("script -qec '%s' /dev/null", command), "%\r");
}

Test(chrome, hostile_names_stay_text) {
    build_and_record("api.c", "trace", "hostile");
    const char *kept = "\"a;b)</script>\n\033[2J\\xff", *shown = "</script>\\x0a\\x1b[2J\\xff";
    expect_text(text_at(checked_chrome("rec"), "traceEvents[cat=event].name"), kept);
    expect_text(text_at(events_of("rec"), "events[kind=text].text"), kept);
    expect_number(occurrences(run_ok("profplug events rec"), shown), 4);
    expect_lacks(run_ok("profplug slowest '\"a*' rec"), "\033");
}
