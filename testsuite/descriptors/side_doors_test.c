#include "support/support.h"

static void build_program(void) {
    build("program", "descriptors/side_doors.c", "-rdynamic -luring");
}

TestSuite(side_doors, .init = build_program);

static char *record_or_skip(const char *scenario) {
    struct outcome outcome = record("fd", formatted("./program %s", scenario));
    if (outcome.status == STATUS_DENIED)
        cr_skip_test("this system does not allow %s", scenario);
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome.out;
}

static void check_counted(const char *scenario, int64_t created) {
    char *kernels = record_or_skip(scenario);
    yajl_val report = report_of("rec");
    expect_text(text_at(report, "descriptors[function=%s].fd", scenario), kernels);
    expect_number(number_at(report, "counters.FD_USED.total"), created);
    expect_number(count_at(report, "missing[kind=*unseen]") + count_at(report, "problems[*]"), 0);
}

Test(side_doors, syscall) {
    check_counted("by_syscall", 13);
}

Test(side_doors, ioctl) {
    check_counted("by_ioctl", 3);
}

Test(side_doors, liburing) {
    check_counted("by_liburing", 3);
}

static void check_libcs(yajl_val report) {
    expect_text(text_at(report, "unseen_descriptors[*].target"),
                "/etc/passwd;anon_inode:[eventfd]");
    expect_text(text_at(report, "unseen_descriptors[*].function"), "list_users");
    expect_number(number_at(report, "counters.FD_USED.total"), 0);
}

Test(side_doors, what_libc_keeps_has_a_path_and_is_no_leak) {
    struct job job = start_job("PROFPLUG=fd,quiet,out=live.prof ./program by_libc");
    await_output(&job, "ready");
    check_libcs(report_of("live.prof"));
    finish_job(&job);
    check_libcs(report_of("live.prof"));
    expect_contains(run_ok("profplug report live.prof"), "/etc/passwd (by libc, for list_users");
    run_ok("profplug check live.prof");
}

Test(side_doors, syslog_has_a_path_and_keeps_its_arguments) {
    expect_contains(record_or_skip("by_syslog"), ": 1 2 3 4 5 6 7 8.5 nine Numerical argument");
    expect_text(text_at(report_of("rec"), "unseen_descriptors[*].function"), "by_syslog");
}

Test(side_doors, a_forgotten_client_shows_its_peer_and_state) {
    struct job job = start_job("PROFPLUG=fd,quiet,out=live.prof ./program forget_clients 3");
    await_output(&job, "ready");
    yajl_val report = report_of("live.prof");
    expect_text(text_at(report, "descriptors[*].socket_state"),
                "LISTEN;CLOSE_WAIT;CLOSE_WAIT;CLOSE_WAIT");
    expect_contains(text_at(report, "descriptors[fd=4].target"), " -> 127.0.0.1:");
    expect_contains(run_ok("profplug report live.prof"), "3 in CLOSE_WAIT");
    expect_contains(run("profplug check live.prof").out, "; 3 in CLOSE_WAIT) [leak]");
    finish_job(&job);
    expect_number(count_at(report_of("live.prof"), "descriptors[*].socket_state"), 0);
}
