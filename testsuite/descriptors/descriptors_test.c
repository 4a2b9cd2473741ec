#include "support/support.h"

#include <signal.h>
#include <string.h>

/* `listing` has a line "NUMBER FUNCTION" for each descriptor that the kernel says is open. */
static void expect_open(yajl_val report, const char *listing, const char *label) {
    int64_t count = occurrences(listing, "\n");
    expect_number(count_at(report, "descriptors[*]"), count);
    expect_number(number_at(report, "counters.FD_LIVE.total"), count);
    char *rest = formatted("%s", listing);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *number = strsep(&line, " ");
        const char *stack =
            formatted("%s;", text_at(report, "descriptors[fd=%s].stack[*]", number));
        cr_expect(strstr(stack, formatted(";%s;", line)), "%s: %s is of %s, not %s", label, number,
                  line, stack);
    }
}

static yajl_val check_creators(const char *flags) {
    build("creators", "descriptors/creators.c", flags);
    struct outcome dormant = run("./creators");
    expect_outcome(record("fd", "./creators"), dormant);
    expect_between(occurrences(dormant.out, "\n"), 50, 70);
    yajl_val report = report_of("rec");
    expect_open(report, dormant.out, flags);
    expect_number(number_at(report, "counters.FD_USED.total"), occurrences(dormant.out, "\n"));
    expect_number(count_at(report, "unseen_descriptors[*]"), 0);
    expect_number(count_at(report, "problems[*]"), 0);
    return report;
}

Test(descriptors, every_creating_call_is_seen_with_its_kind) {
    static const char *const kinds[][2] = {
        {"open", "file"},          {"opendir", "dir"},        {"pipe", "pipe;pipe"},
        {"tcp_socket", "tcp"},     {"udp_socket", "udp"},     {"accept", "unix"},
        {"epoll_create", "epoll"}, {"eventfd", "eventfd"},    {"timerfd_create", "timerfd"},
        {"signalfd", "signalfd"},  {"memfd_create", "memfd"}, {"openpty", "pty;pty"},
        {"dup", "pipe"},           {"shm_open", "shm"}};
    yajl_val report = check_creators("");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        expect_text(text_at(report, "descriptors[function=by_%s].kind", kinds[i][0]), kinds[i][1]);
    expect_contains(text_at(report, "descriptors[function=by_fopen].target"), "file");
    expect_lacks(text_at(report, "descriptors[function=by_mkstemp].target"), "XXXXXX");
}

Test(descriptors, every_creating_call_is_seen_under_its_other_names) {
    check_creators("-D_FORTIFY_SOURCE=2");
    check_creators("-D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fno-plt");
    check_creators("-O0 -D_FILE_OFFSET_BITS=64 -fno-pie -no-pie");
}

static void build_scenarios(void) {
    build("program", "descriptors/scenarios.c", "-rdynamic");
}

TestSuite(scenario, .init = build_scenarios);

static yajl_val record_until_killed(const char *scenario) {
    expect_outcome(record("fd", formatted("exec ./program %s", scenario)),
                   ((struct outcome){128 + SIGKILL, "", ""}));
    return report_of("rec");
}

Test(scenario, every_closing_call_is_seen) {
    yajl_val report = record_until_killed("close_in_every_way");
    expect_number(number_at(report, "counters.FD_USED.total"), 13);
    expect_number(number_at(report, "counters.FD_LIVE.peak"), 13);
    expect_open(report, "", "closed");
    expect_number(count_at(report, "problems[*]"), 0);
}

Test(scenario, calls_that_only_seem_to_close_do_not) {
    expect_open(record_until_killed("seem_to_close"), "3 open_null\n", "kept");
}

Test(scenario, raw_system_calls_are_listed_as_unseen_and_never_as_leaks) {
    struct outcome outcome = record("fd", "./program work_unseen");
    yajl_val report = report_of("rec");
    expect_open(report, "", "unseen");
    expect_text(text_at(report, "unseen_descriptors[*].fd"), outcome.out);
    expect_number(number_at(report, "missing[kind=closed_unseen].count"), 1);
    expect_number(count_at(report, "problems[*]"), 0);

    report = record_ok("fd", "./program reuse_a_number_unseen");
    expect_open(report, "", "reused");
    expect_text(text_at(report, "unseen_descriptors[*].kind"), "epoll");
}

Test(scenario, only_a_real_double_close_is_a_problem) {
    expect_number(count_at(record_ok("fd", "./program close_innocently"), "problems[*]"), 0);
    yajl_val report = record_ok("fd", "./program close_twice");
    expect_text(text_at(report, "problems[*].kind"), "double_close");
    expect_text(text_at(report, "problems[0].function"), "close_twice");
}

Test(scenario, a_target_stays_text) {
    yajl_val report = record_ok("fd", "./program open_odd_name");
    expect_contains(text_at(report, "descriptors[0].target"), "café \"a;b\"");
    expect_lacks(run_ok("profplug report rec"), "\033");
}

Test(scenario, a_socket_is_shown_with_its_address) {
    struct outcome outcome = record("fd", "./program talk_on_loopback");
    yajl_val report = report_of("rec");
    for (int fd = 3; fd <= 4; fd++)
        expect_contains(text_at(report, "descriptors[fd=%d].target", fd), outcome.out);
    expect_contains(text_at(report, "descriptors[fd=5].target"), "127.0.0.1:");
}

Test(scenario, a_hundred_thousand_can_be_open) {
    int64_t most = strtol(run_ok("ulimit -Hn"), NULL, 10) - 4;
    int64_t count = 100000;
    if (record("fd", "./program open_many 100000").status == STATUS_DENIED) {
        count = most / 2 * 2;
        cr_log_info("the hard limit allows only %ld descriptors", (long)count);
        record("fd", formatted("./program open_many %ld", (long)count));
    }
    yajl_val report = report_of("rec");
    expect_number(number_at(report, "counters.FD_LIVE.peak"), count);
    expect_number(number_at(report, "counters.FD_LIVE.total"), count / 2);
    expect_number(count_at(report, "missing[kind=lost]"), 0);
}

Test(scenario, random_operations_agree_with_the_kernel) {
    for (int seed = 1; seed <= 12; seed++) {
        struct outcome kernel =
            record("fd", formatted("exec ./program operate_at_random %d", seed));
        expect_number(kernel.status, 128 + SIGKILL);
        yajl_val report = report_of("rec");
        expect_open(report, kernel.out, formatted("seed %d", seed));
        expect_text(formatted("%s %s", text_at(report, "counters.FD_USED.total"),
                              text_at(report, "counters.FD_LIVE.peak")),
                    kernel.err);
    }
}
