/* Paths made of sites: their frames, their places, and what callers' lines must not split. */
#include "made_recording.h"
#include "reading.h"

#include <stdlib.h>

enum { MS = 1000000 };

static struct made made;

#define LINE(function, line) made_site(&made, function, line)
#define MARK(flag) made_foreign(&made, 0, 0, flag)
#define PATH(...) MADE_PATH(&made, __VA_ARGS__)

static struct pp_site *in_library(uint64_t offset) {
    return made_foreign(&made, made_object(&made, "/nowhere/libdb.so.1", 0), offset, 0);
}

static struct pp_site *in_program(uint64_t offset) {
    return made_foreign(&made, made_object(&made, "/nowhere/app", PP_OBJECT_IS_PROGRAM), offset, 0);
}

static yajl_val saved_report(void) {
    made_save(&made, "made.prof");
    return report_of("made.prof");
}

Test(sites, each_frame_has_the_line_of_its_call) {
    made = made_start(SECOND);
    struct pp_site *load = made_inlined(&made, LINE("load", 23), "connect_db", "db.h", 5);
    made_open(&made, PATH(LINE("main", 12), load, in_library(0x1f)), 0);
    yajl_val open = value_at(saved_report(), "descriptors[0]");
    expect_text(text_at(open, "stack[*]"), "main;load;connect_db;libdb.so.1+0x1f");
    expect_text(text_at(open, "frames[*].function"), text_at(open, "stack[*]"));
    expect_text(text_at(open, "frames[*].line"), "12;23;5;0");
    expect_text(text_at(open, "frames[*].inlined"), "false;false;true;false");
    expect_text(text_at(open, "frames[3].module"), "/nowhere/libdb.so.1");
    expect_text(text_at(open, "via"), "/nowhere/libdb.so.1");
    expect_contains(screen_of("report --all made.prof"),
                    "connect_db db.h:5 via libdb.so ← load app.c:23");
    expect_contains(screen_of("report -c FD_USED -f load made.prof"), "from main app.c:12\n");
}

Test(sites, the_place_is_the_innermost_frame_that_is_most_surely_the_users) {
    made = made_start(SECOND);
    struct pp_site *in_header = made_inlined(&made, LINE("main", 12), "get", "/usr/include/io", 9);
    made_open(&made, PATH(in_header, in_program(1), in_library(2)), 0);
    made_open(&made, PATH(in_program(3), in_program(4), in_library(5)), 0);
    made_open(&made, PATH(in_library(6), in_program(7)), 0);
    made_open(&made, PATH(in_library(8), MARK(PP_SITE_SIGNAL), in_library(9), MARK(0)), 0);
    made_open(&made, PATH(MARK(PP_SITE_GAP), MARK(PP_SITE_RUNTIME)), 0);
    yajl_val report = saved_report();
    expect_text(text_at(report, "descriptors[*].function"),
                "main;app+0x4;app+0x7;libdb.so.1+0x9;[unknown]");
    expect_text(text_at(report, "descriptors[1].via"), "/nowhere/libdb.so.1");
    cr_expect(YAJL_IS_NULL(value_at(report, "descriptors[2].via")));
    expect_text(text_at(report, "descriptors[3].stack[*]"),
                "libdb.so.1+0x8;[signal];libdb.so.1+0x9;[generated code]");
    expect_text(text_at(report, "descriptors[4].stack[*]"), "[gap];[profplug]");
}

Test(sites, a_missing_file_is_noted_and_fails_no_check) {
    made = made_start(SECOND);
    made_closed(&made, PATH(LINE("main", 12), in_library(1)), 1);
    expect_text(text_at(saved_report(), "missing[kind=unnamed].message"),
                "/nowhere/libdb.so.1 is missing, so its code is shown by offset");
    expect_number(run("profplug check --strict made.prof").status, 0);
}

static struct pp_site *at_symbol(const char *symbol, uint32_t flags) {
    char *address = run_ok("nm parts.so | awk '$3 == \"%s\" {print $1}'", symbol);
    pp_ref object = made_object(&made, realpath("parts.so", NULL), 0);
    return made_foreign(&made, object, strtoull(address, NULL, 16), flags);
}

Test(sites, a_split_or_restored_function_is_one_frame) {
    write_file("parts.c", "int outer(void) { return 1; }\n"
                          "int query(void) { return 2; }\n"
                          "int part(void) __asm__(\"query.part.0\");\n"
                          "int part(void) { return 3; }\n");
    run_ok("$CC -shared -fPIC -Wl,--build-id=none parts.c -o parts.so");
    made = made_start(SECOND);
    made_open(&made, PATH(at_symbol("query", 0), at_symbol("query.part.0", 0)), 0);
    made_open(&made, PATH(at_symbol("outer", 0), at_symbol("query.part.0", 0)), 0);
    made_open(&made, PATH(at_symbol("query", PP_SITE_RESTORED), at_symbol("query", 0)), 0);
    made_open(&made, PATH(at_symbol("query", 0), at_symbol("query", 0)), 0);
    yajl_val report = saved_report();
    static const char *const stacks[] = {"query", "outer;query", "query", "query;query"};
    for (int i = 0; i < (int)COUNT_OF(stacks); i++)
        expect_text(text_at(report, "descriptors[%d].stack[*]", i), stacks[i]);
}

Test(sites, a_descriptor_keeps_its_unfolded_stack) {
    made = made_start(SECOND);
    struct pp_site *sites[] = {LINE("main", 12), LINE("walk", 25), LINE("walk", 22)};
    struct pp_site_list *list = made_record(&made, PP_SITE_LIST, PP_UNIT);
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        list->sites[list->count++] = made_ref(&made, sites[i]);
    struct pp_node *folded_path = PATH(sites[0], sites[2]);
    made_open(&made, folded_path, 0)->stack = made_ref(&made, list);
    pp_ref empty = made_ref(&made, made_record(&made, PP_SITE_LIST, PP_UNIT));
    made_open(&made, folded_path, 0)->stack = empty;
    yajl_val report = saved_report();
    expect_text(text_at(report, "descriptors[0].frames[*].line"), "12;25;22");
    expect_text(text_at(report, "descriptors[1].frames[*].line"), "12;22");
}

static void close_twice(const struct pp_node *node) {
    struct pp_problem *problem =
        made_record(&made, PP_PROBLEM, sizeof *problem + 3 * sizeof *problem->steps);
    problem->kind = PP_DOUBLE_CLOSE;
    problem->count = 1;
    while (problem->step_count < 3)
        problem->steps[problem->step_count++].node = made_ref(&made, node);
}

Test(sites, callers_lines_split_no_leak_problem_or_change) {
    made = made_start(SECOND);
    made_save(&made, "empty.prof");
    made = made_start(SECOND);
    for (uint32_t line = 11; line <= 13; line++) {
        struct pp_node *node = PATH(LINE("main", line), LINE("load", 23), in_library(line));
        made_open(&made, node, 0);
        close_twice(node);
    }
    close_twice(PATH(LINE("main", 11), LINE("load", 24)));
    yajl_val report = saved_report();
    expect_text(text_at(report, "descriptor_sites[*].live"), "3");
    expect_text(text_at(report, "problems[*].count"), "3;1");
    yajl_val diff = parse_json(run_ok("profplug diff --json empty.prof made.prof"));
    expect_text(text_at(diff, "counters.FD_LIVE.paths[*].after"), "3");
    expect_contains(screen_of("report made.prof"), "1 from main app.c:11\n");
}

static int check_with(const char *suppression) {
    write_file("known", suppression);
    return run("profplug check -s known made.prof").status;
}

Test(sites, a_library_suppresses_only_its_own_calls) {
    made = made_start(SECOND);
    made_open(&made, PATH(LINE("main", 12), in_library(1), LINE("callback", 23)), 0);
    made_save(&made, "made.prof");
    expect_number(check_with("leak:libdb.so.1"), 1);
    expect_number(check_with("leak:app.c:12"), 0);
    expect_number(check_with("leak:app.c:10"), 0);
    expect_number(check_with("leak:app.c:11"), 1);
}

Test(sites, cpu_time_has_a_hottest_line_and_a_system_part) {
    made = made_start(SECOND);
    made_counter(&made, "CPU_SYSTEM", PP_SYSTEM_TIME, PP_UNIT_NANOSECONDS, PP_COUNTER_SUM);
    PATH(LINE("main", 11), LINE("sum", 22))->cpu_ns = 20 * MS;
    PATH(LINE("main", 11), LINE("sum", 24))->cpu_ns = 15 * MS;
    PATH(LINE("main", 12), LINE("sum", 24))->cpu_ns = 15 * MS;
    struct pp_node *writing = PATH(LINE("main", 13), in_library(1));
    writing->cpu_ns = 30 * MS;
    made_tally(&made, writing, PP_SYSTEM_TIME, 25 * MS);
    made_save(&made, "made.prof");
    char *screen = screen_of("report made.prof");
    expect_contains(screen, "80 ms in 80 samples, 25 ms of it in the kernel\n");
    expect_contains(screen, " 62.5% 50 ms 50 ms 0 50 sum app.c:24 (60.0%)\n"
                            " 37.5% 30 ms 30 ms 25 ms 30 libdb.so.1+0x1\n");
}

Test(sites, a_nameless_start_routine_gives_way_to_what_it_called) {
    made = made_start(SECOND);
    for (int i = 0; i < 2; i++) {
        struct pp_thread *thread = made_thread(&made, 101 + i);
        struct pp_site *outermost = i ? MARK(PP_SITE_GAP) : in_library(2);
        thread->start = made_ref(&made, in_library(1));
        thread->last_node = made_ref(&made, PATH(outermost, LINE("run", 31), LINE("fetch", 42)));
    }
    yajl_val threads = value_at(saved_report(), "processes[0]");
    expect_text(text_at(threads, "threads[tid=101].start"), "run");
    expect_text(text_at(threads, "threads[tid=102].start"), "libdb.so.1+0x1");
}

Test(sites, a_thread_is_at_its_wait_or_its_calls_or_where_it_was_last_seen) {
    static const char *const names[] = {"probed"};
    made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    struct pp_stack *calls =
        made_record(&made, PP_STACK, sizeof *calls + 2 * sizeof *calls->frames);
    calls->frames[++calls->depth].function = 1 | PP_FRAME_COUNTED;
    struct pp_thread *threads[3];
    for (int i = 0; i < 3; i++) {
        threads[i] = made_thread(&made, 101 + i);
        threads[i]->start = made_ref(&made, LINE("worker", 30));
        threads[i]->last_node = made_ref(&made, PATH(LINE("worker", 31), LINE("fetch", 42)));
        threads[i]->last_seen = 750 * MS;
    }
    threads[0]->stack = threads[1]->stack = made_ref(&made, calls);
    struct pp_lock *lock = made_lock(&made, "big", PP_LOCK_MUTEX);
    made_wait(&made, threads[0], lock, PP_EXCLUSIVE, 1);
    threads[0]->awaited_use =
        made_ref(&made, made_use(&made, lock, PP_EXCLUSIVE, PATH(LINE("worker", 33))));
    expect_text(text_at(saved_report(), "processes[0].threads[tid=102].start"), "worker");
    yajl_val stacks = parse_json(run_ok("profplug stacks --json made.prof"));
    expect_text(text_at(stacks, "threads[tid=101].frames[*].line"), "33");
    expect_text(text_at(stacks, "threads[tid=102].stack[*]"), "probed");
    expect_text(text_at(stacks, "threads[tid=103].stack[*]"), "worker;fetch");
    expect_number(number_at(stacks, "threads[tid=103].seen_ago_ns"), 250 * MS);
    expect_contains(screen_of("stacks made.prof"),
                    "last seen 250 ms before the end, in\n fetch app.c:42\n worker app.c:31\n");
}
