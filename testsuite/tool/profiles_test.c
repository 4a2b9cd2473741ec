/* Counters by function, thread and process. */
#include "made_recording.h"
#include "reading.h"

#include <string.h>

enum { MS = 1000000 };

static struct pp_node *timed_call(struct made *made, const struct pp_node *parent,
                                  uint32_t function, int64_t own_ms) {
    struct pp_node *node = made_call(made, parent, function);
    node->own_ticks = own_ms * MS;
    return node;
}

/* main 10 ms, parse 20, parse again beneath it 30, and read 15 there and 25 in a second thread. */
static void make_tree(void) {
    static const char *const names[] = {"main", "_ZN4json5parseEi", "read;it", "worker"};
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    const struct pp_node *parse = timed_call(&made, timed_call(&made, NULL, 1, 10), 2, 20);
    timed_call(&made, timed_call(&made, parse, 2, 30), 3, 15);
    stpcpy(made_thread(&made, 101)->name, "io");
    timed_call(&made, timed_call(&made, NULL, 4, 0), 3, 25)->flags = PP_NODE_THROTTLED;
    made_save(&made, "made.prof");
}

Test(profiles, three_views_count_recursion_once) {
    make_tree();
    expect_contains(screen_of("report --cumulative made.prof"),
                    " 75.0% 75 ms 10 ms 1 main app.c:10\n"
                    " 65.0% 65 ms 50 ms 2 json::parse app.c:20\n"
                    " 40.0% 40 ms 40 ms 2 read;it app.c:30 (throttled)\n");
    expect_contains(screen_of("report --self made.prof"),
                    " 50.0% 65 ms 50 ms 2 json::parse app.c:20\n 40.0%");
    expect_contains(screen_of("report --function 'read*' made.prof"),
                    " 25.0% 25 ms from worker app.c:40\n"
                    " 15.0% 15 ms from json::parse app.c:20\n"
                    " 40.0% 40 ms 40 ms 2 read;it");
    expect_contains(screen_of("report made.prof"),
                    "throttle gave to their callers the time of read");
}

Test(profiles, threads_apart) {
    make_tree();
    expect_contains(screen_of("report --threads made.prof"), " 101 2 25 ms 0 0 io worker\n");
    expect_text(folded("--thread io made.prof", "CALL_TIME"), "worker;read\\x3bit 25000000\n");
    expect_contains(run("profplug report --thread nobody made.prof").err, "no thread matches");
}

Test(profiles, a_counter_that_was_not_recorded_says_how_to_get_it) {
    make_tree();
    struct outcome export = run("profplug export --format folded --counter MEM_LIVE made.prof");
    expect_number(export.status, 0);
    expect_text(export.out, "");
    expect_contains(export.err, "with `mem` in PROFPLUG");
    expect_number(run("profplug report --counter MEM_LIVE made.prof").status, 2);
    expect_contains(run("profplug report --counter FD made.prof").err, "choose from FD_USED");
}

Test(profiles, many_processes_merge_and_the_odd_one_stands_out) {
    static const char *const names[] = {"main"};
    enum { PROCESSES = 1000, ODD = 707 };
    run_ok("mkdir 'a job' && echo PROFPLUG=on > 'a job/notes.txt'");
    for (int rank = 0; rank < PROCESSES; rank++) {
        struct made made = made_start(SECOND);
        made.header->pid += rank;
        made.header->rank = rank;
        made.header->host = made_string(&made, rank % 4 ? "plenty" : "few");
        made_functions(&made, names, COUNT_OF(names));
        timed_call(&made, NULL, 1, rank == ODD ? 900 : 100);
        made_save(&made, formatted("a job/%d.prof", rank));
    }
    expect_text(folded("'a job' 'a job/1.prof'", "CALL_COUNT"), "main 1000\n");
    expect_text(text_at(report_of("--by rank 'a job'"), "outliers[*].name"), "rank707");
    expect_text(text_at(report_of("--by host 'a job'"), "groups[*].processes"), "250;750");
    expect_contains(screen_of("report 'a job'"), "app 807 rank707 CALL_TIME 900 ms 100 ms\n");
    expect_text(folded("--process rank707 'a job'", "CALL_TIME"), "main 900000000\n");
}

Test(profiles, parts_of_a_sample_on_many_paths_add_up) {
    static const char *const names[] = {"descend"};
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    struct pp_node *node = NULL;
    for (int depth = 0; depth < 20; depth++) {
        node = made_call(&made, node, 1);
        node->cpu_ns = made.header->sample_ns / 4;
    }
    made_save(&made, "made.prof");
    yajl_val report = report_of("made.prof");
    expect_number(number_at(report, "counters.PERF_TICKS.total"), 5);
    expect_number(number_at(report, "processes[0].counters.PERF_TICKS.total"), 5);
}

Test(profiles, a_very_deep_path_needs_no_stack) {
    static const char *const names[] = {"ping", "pong"};
    enum { DEPTH = 100000 };
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    struct pp_node *node = NULL;
    for (uint32_t depth = 0; depth < DEPTH; depth++)
        node = made_call(&made, node, 1 + depth % 2);
    made_open(&made, node, 0);
    made_save(&made, "made.prof");
    const char *small_stack = "ulimit -s 256; profplug";
    expect_number(occurrences(run_ok("%s export -f folded -c FD_LIVE made.prof", small_stack), ";"),
                  DEPTH - 1);
    expect_contains(run_ok("%s report --callers -c CALL_COUNT made.prof", small_stack), "100,000");
    expect_contains(run_ok("%s diff made.prof made.prof", small_stack), "same");
}

Test(profiles, the_heap_and_the_programs_own_figures_have_sections) {
    build("app", "tool/own_figures.c", "");
    yajl_val report = record_ok("mem", "./app");
    char *screen = screen_of("report rec");
    expect_contains(screen, formatted(" 6.0 MiB 2 load_rows %s",
                                      source_line("own_figures.c", "load_rows", "malloc")));
    expect_contains(screen, "\nrows: 1,200\n");
    expect_contains(screen, " ticks loading\n");
    expect_between(number_at(report, "stopwatches[name=loading].total_ns"), 19 * MS,
                   number_at(report, "processes[0].duration_ns"));
    expect_number(run("profplug check --limit rows=1199 rec").status, 1);
    expect_number(run("profplug check --limit rows=1.2k rec").status, 0);
}
