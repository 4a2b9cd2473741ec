/* exec_leak, against what the started program finds in its own /proc/self/fd. */
#include "support/support.h"

#include <string.h>

enum { WAYS = 10, VFORK = 2 };

static yajl_val record_listing(const char *command, bool leaks) {
    struct outcome outcome = record("fd", command);
    cr_assert_eq(outcome.status, 0, "%s: %s", command, outcome.err);
    cr_expect((strstr(outcome.out, "/secret") != NULL) == leaks, "%s: %s", command, outcome.out);
    yajl_val report = report_of("rec");
    cr_expect_eq(count_at(report, "warnings[kind=exec_leak]"), leaks, "%s", command);
    expect_number(count_at(report, "problems[*]"), 0);
    return report;
}

static void check_every_way(const char *launcher) {
    for (int way = 0; way < WAYS; way++) {
        yajl_val report = record_listing(formatted("%s ./program leak %d", launcher, way), true);
        expect_number(number_at(report, "warnings[0].count"), 1);
        expect_contains(text_at(report, "warnings[0].message"), "secret) was inherited by");
        expect_contains(text_at(report, "warnings[0].message"), "ls");
        expect_contains(text_at(report, "warnings[0].steps[0].stack[*]"), "main;leak");
        expect_contains(text_at(report, "warnings[0].steps[1].stack[*]"), "start");
        if (!*launcher)
            expect_number(number_at(report, "warnings[0].line"),
                          line_in_program("descriptors/spawns.c", "open(\"secret\""));
        record_listing(formatted("%s ./program pass_on_purpose %d", launcher, way), false);
    }
}

Test(exec_leaks, every_way_to_start_a_program_is_seen) {
    build("program", "descriptors/spawns.c", "-rdynamic");
    check_every_way("");
}

Test(exec_leaks, the_same_with_no_plugin) {
    build_plain("program", "descriptors/spawns.c", "-rdynamic -g");
    check_every_way("LD_PRELOAD=$BUILD/lib/libprofplug.so");
}

Test(exec_leaks, what_is_dealt_with_is_no_leak) {
    build("program", "descriptors/spawns.c", "-rdynamic");
    record_listing("./program use_file_actions", false);
    record_listing("./program replace_in_vfork", false);
    record_listing("./program replace_in_vfork 1", true);
    record_listing("./program reuse_a_number_that_was_passed_on", true);
    record_listing("./program fail_to_start", false);
    record_listing("./program popen_twice", false);
    record_listing("./program pass_on_purpose 0 9</dev/null", false);
}

Test(exec_leaks, it_fails_a_check_only_on_request) {
    build("program", "descriptors/spawns.c", "-rdynamic");
    record_listing(formatted("./program leak %d", VFORK), true);
    expect_contains(run_ok("profplug check rec"), ": warning: descriptor 3 (");
    expect_contains(run_ok("profplug check --fail-on lock_order rec"), "no errors and 1 warning");
    expect_number(run("profplug check --fail-on 'lock_order, EXEC_LEAK' rec").status, 1);
    expect_number(run("profplug check --fail-on all rec").status, 1);
    expect_contains(run("profplug check --fail-on exec rec").err, "no kind of warning 'exec'");
    expect_number(run("profplug check --fail-on '' rec").status, 2);
    run_ok("echo exec_leak:open_secret >by_name; profplug check --fail-on all -s by_name rec");
    run_ok("echo 'exec_leak:at start' >elsewhere; ! profplug check --fail-on all -s elsewhere rec");
    run_ok("echo exec_leak:secret >by_target; profplug check --fail-on all -s by_target rec");
}
