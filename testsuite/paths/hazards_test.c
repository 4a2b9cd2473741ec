/* Stacks that are hard to walk. A path is right or has a marked gap; it never has a guess. */
#include "paths/checked.h"

#include <signal.h>
#include <stdlib.h>

#define GAP "\\[gap\\]"
#define NO_TABLES "-fno-asynchronous-unwind-tables -fno-unwind-tables"

static void build_hazards(void) {
    build("hazards", "paths/hazards.c", "-rdynamic");
}

Test(hazards, a_path_of_1000_frames_is_whole) {
    build_hazards();
    yajl_val report = record_ok("fd", "./hazards deep 1000");
    const char *stack = text_at(report, "descriptors[fd=3].stack[*]");
    expect_contains(stack, "main;deep;descend;");
    expect_number(occurrences(stack, "descend;"), 1000);
    expect_lacks(stack, "[gap]");
}

Test(hazards, a_path_past_1024_frames_starts_with_a_gap) {
    build_hazards();
    yajl_val report = record_ok("fd", "./hazards deep 20000");
    const char *stack = text_at(report, "descriptors[fd=3].stack[*]");
    expect_text(text_at(report, "descriptors[fd=3].stack[0]"), "[gap]");
    expect_between(occurrences(stack, "descend;"), 1000, 1024);
    expect_contains(stack, "descend;leak");
    expect_text(text_at(report, "descriptors[fd=4].stack[*]"), "main;deep;leak");
    expect_number(folded_total(folded("rec", "FD_LIVE"), GAP ";descend;*leak"), 1);
}

Test(hazards, code_with_no_unwind_tables_leaves_a_gap) {
    build_hazards();
    build_plain("relay.so", "paths/relay.c", "-fPIC -shared " NO_TABLES);
    record_ok("fd", "./hazards relayed");
    expect_text(run_ok("profplug export --format folded --counter FD_LIVE rec | LC_ALL=C sort"),
                "[gap];inner;leak 3\nmain;relayed;leak 1\n");
}

Test(hazards, the_plugin_gives_its_units_unwind_tables) {
    build("hazards", "paths/hazards.c", "-rdynamic " NO_TABLES);
    build("relay.so", "paths/relay.c", "-fPIC -shared " NO_TABLES);
    record_ok("fd", "./hazards relayed");
    expect_number(
        folded_total(folded("rec", "FD_LIVE"), "main;relayed;call_through;relay;inner;leak"), 3);
}

Test(hazards, a_sample_in_an_exit_probe_finds_the_callers_frame_pointer) {
    build("hazards", "paths/hazards.c", "-rdynamic -O0");
    record_ok("cpu,calls", "./hazards tiny_calls 300");
    const char *paths = folded("rec", "PERF_TICKS");
    expect_between(folded_total(paths, "main;tiny_calls;do_nothing*"), 10, INT64_MAX);
    expect_number(folded_total(paths, GAP "*tiny_calls*"), 0);
}

static void check_fork_in_handler(const char *words, int flags) {
    yajl_val report = record_ok(words, formatted("./hazards fork_in_handler %d", flags));
    expect_number(count_at(report, "processes[*]"), 2);
    const char *paths = folded("rec", "FD_USED");
    const char *handler = "main;fork_in_handler;interrupted;*fork_and_leak";
    expect_number(folded_total(paths, formatted("%s;open_and_close", handler)), 1);
    expect_number(folded_total(paths, formatted("%s;leak", handler)), 1);
    expect_number(folded_total(paths, "main;fork_in_handler;leak"), 1);
    expect_number(folded_total(paths, "*"), 3);
}

Test(hazards, a_child_forked_in_a_handler_keeps_the_interrupted_path) {
    build_hazards();
    check_fork_in_handler("on", 0);
    check_fork_in_handler("on", SA_ONSTACK);
    check_fork_in_handler("all", SA_ONSTACK);
}

/* The two have their calls at the same offsets, but other names and frame sizes. */
Test(hazards, a_module_at_anothers_address_keeps_its_own_frames) {
    build_hazards();
    for (int is_built = 0; is_built <= 1; is_built++) {
        __auto_type builder = is_built ? build : build_plain;
        builder("first.so", "paths/relay.c", "-fPIC -shared -DINNER=first -DFRAME_SIZE=200");
        builder("second.so", "paths/relay.c", "-fPIC -shared -DINNER=other -DFRAME_SIZE=900");
        record_ok("on", "./hazards modules_in_turn 30 >addresses");
        expect_between(strtoll(run_ok("uniq addresses | wc -l"), NULL, 10), 1, 9);
        expect_text(run_ok("profplug export --format folded --counter FD_LIVE rec | LC_ALL=C sort"),
                    "main;modules_in_turn;call_through;relay;first;leak 20\n"
                    "main;modules_in_turn;call_through;relay;other;leak 10\n");
    }
}

static void check_racing_loaders(bool is_built) {
    enum { LOADS = 300 };
    build("first.so", "paths/relay.c", "-fPIC -shared -DINNER=first -DFRAME_SIZE=200");
    build_plain("second.so", "paths/relay.c", "-fPIC -shared -DINNER=second -DFRAME_SIZE=900");
    struct outcome outcome =
        record_checked("on,mem", formatted("./hazards racing_loaders %d", LOADS), is_built);
    int64_t opened = strtoll(outcome.out, NULL, 10);
    const char *paths = folded("rec", "FD_USED");
    expect_number(folded_total(paths, "main;racing_loaders;open_and_close"), opened);
    expect_number(folded_total(paths, "loader;call_through;relay;first;open_and_close"), LOADS);
    expect_number(folded_total(paths, "loader;call_through;relay;second;open_and_close"), LOADS);
    expect_number(folded_total(paths, "*"), opened + 2 * LOADS);
}

Test(hazards, paths_are_right_while_other_threads_load_and_unload) {
    build_hazards();
    check_racing_loaders(true);
}

Test(hazards, paths_are_right_while_an_unbuilt_program_loads_and_unloads) {
    build_plain("hazards", "paths/hazards.c", "-rdynamic");
    check_racing_loaders(false);
}

static void require_x86_64(void) {
    if (run("$CC -dumpmachine | grep -q x86_64").status != 0)
        cr_skip_test("the switch is x86-64 code");
}

/* The walk runs off the end of its stack, or follows a frame pointer to the stack before. */
Test(hazards, memory_that_a_walk_strayed_into_may_be_unmapped, .init = require_x86_64) {
    const char *const flags[] = {"-fomit-frame-pointer", "-fno-omit-frame-pointer"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        build("program", "paths/borrowed_stacks.c", flags[i]);
        expect_outcome(record("fd", "./program"), SILENT_SUCCESS);
        expect_number(folded_total(folded("rec", "FD_USED"), "*run_on;outlive_neighbour"), 2);
    }
}

static void build_fibers(void) {
    require_x86_64();
    build("fibers", "paths/fibers.c", "");
}

/* A fiber's path may start with a gap, since nothing describes what lies below its routine. */
static void expect_own_stacks(const char *counter) {
    expect_text(run_ok("profplug export --format folded --counter %s rec | grep 'open_one ' | "
                       "sed 's/^" GAP ";//' | LC_ALL=C sort",
                       counter),
                "main;schedule;open_one 20\n"
                "reader;read_some;open_one 10\n"
                "writer;write_some;open_one 20\n");
}

Test(hazards, a_fibers_events_have_the_path_of_its_own_stack) {
    build_fibers();
    const char *const values[] = {"on", "fd,calls", "all,trace"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        record_ok(values[i], "./fibers");
        expect_own_stacks("FD_USED");
    }
}

Test(hazards, a_fibers_calls_have_the_path_of_its_own_stack) {
    build_fibers();
    record_ok("calls", "./fibers");
    expect_own_stacks("CALL_COUNT");
}
