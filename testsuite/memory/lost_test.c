/* mem:lost. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static void build_leaks(const char *flags) {
    build_plain("libearly.so", "memory/early.c", "-shared -fPIC");
    build("leaks", "memory/leaks.c",
          formatted("-rdynamic -Wl,--no-as-needed,-rpath,$PWD -L. -learly %s", flags));
}

static void expect_lost(const char *scenario, int64_t bytes) {
    yajl_val report = record_ok("mem:lost", formatted("./leaks %s", scenario));
    expect_text(formatted("%s %s", scenario, text_at(report, "counters.MEM_LOST.total")),
                formatted("%s %ld", scenario, bytes));
    expect_number(count_at(report, "problems[kind=lost_memory]") > 0, bytes > 0);
    expect_number(count_at(report, "missing[kind=not_searched]"), 0);
}

static void expect_no_false_alarm(void) {
    static const char *const scenarios[] = {
        "in_variables",  "empty_block",     "with_tag",          "on_stack_at_exit",
        "in_mappings",   "in_early_block",  "in_slack",          "past_guard_page",
        "in_huge_block", "on_other_stacks", "in_running_threads"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        expect_lost(scenarios[i], 0);
}

Test(lost, what_is_lost_and_nothing_else) {
    static const char *const scenarios[] = {
        "last_thing",         "below_free_space", "behind_freed_block",     "ring",
        "in_finished_thread", "in_child",         "beside_sleeping_thread", "after_first_thread"};
    build_leaks("");
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        expect_lost(scenarios[i], 1000);
    expect_no_false_alarm();
    expect_outcome(record("mem:lost,on,control", "./leaks beside_sleeping_thread"), SILENT_SUCCESS);
    expect_number(number_at(report_of("rec"), "counters.MEM_LOST.total"), 1000);
}

Test(lost, no_false_alarm_over_jemalloc) {
    build_leaks("-ljemalloc");
    expect_no_false_alarm();
}

Test(lost, check_fails_and_tells_callers_apart) {
    build_leaks("");
    record_ok("mem:lost", "./leaks for_two_callers");
    struct outcome outcome = run("profplug check rec");
    expect_number(outcome.status, 1);
    expect_contains(outcome.out, formatted("leaks.c:%ld: error: 20 B in 1 block from lose",
                                           line_in_program("memory/leaks.c", "calloc(1, size)")));
    write_file("known", "lost_memory:on_purpose\n");
    expect_contains(run("profplug check -s known rec").out, "1 error (1 suppressed)");
    write_file("known", "lost_memory:lose\n");
    expect_contains(run_ok("profplug check -s known rec"), "checked lost memory");

    yajl_val report = record_ok("mem,fd", "./leaks for_two_callers");
    expect_number(count_at(report, "problems[*]") + count_at(report, "counters.MEM_LOST"), 0);
}

Test(lost, a_pause_invents_no_leak) {
    build_leaks("");
    struct job job = start_job("PROFPLUG=mem:lost,control,quiet,out=leaks.prof ./leaks in_steps");
    await_output(&job, "first");
    run_ok("profplug ctl %d stop && profplug ctl %d reset", job.pid, job.pid);
    send_input(&job, "\n");
    await_output(&job, "second");
    expect_contains(run_ok("profplug ctl %d start", job.pid), "mem:lost");
    send_input(&job, "\n");
    finish_job(&job);
    yajl_val report = report_of("leaks.prof");
    expect_number(number_at(report, "counters.MEM_LOST.total"), 1000);
    expect_number(number_at(report, "counters.MEM_PEAK.total"), 2000);
}

Test(lost, no_search_is_not_zero) {
    build_leaks("");
    record("mem:lost", "./leaks killed");
    yajl_val report = report_of("rec");
    expect_number(count_at(report, "counters.MEM_LOST"), 0);
    expect_contains(text_at(report, "missing[kind=not_searched].message"), "at exit");
    report = record_ok("mem:lost", "./leaks out_of_descriptors");
    expect_number(count_at(report, "counters.MEM_LOST"), 0);
    expect_contains(text_at(report, "missing[kind=not_searched].message"), "/proc");
}

static int64_t figure_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    cr_assert(at, "no '%s' in %s", label, text);
    return strtol(at + strlen(label), NULL, 10);
}

Test(lost, random_heap_agrees_with_valgrind) {
    build("random_heap", "memory/random_heap.c", "");
    char *truth = run_ok("valgrind ./random_heap 3 2>&1 | tr -d ,");
    int64_t bytes =
        figure_after(truth, "definitely lost:") + figure_after(truth, "indirectly lost:");
    expect_between(bytes, 100000, INT64_MAX);
    expect_number(number_at(record_ok("mem:lost", "./random_heap 3"), "counters.MEM_LOST.total"),
                  bytes);
}
