/* Past the limit of each table, the program finishes, one message states the limit, and the report
   counts what was left out. */
#include "support/support.h"

static void build_load(void) {
    command_timeout_seconds = 1200;
    build("load", "limits/load.c", "-rdynamic");
}

TestSuite(tables, .init = build_load);

static yajl_val record_past(const char *limit, const char *words, const char *scenario) {
    const char *command = formatted("./load %s", scenario);
    struct outcome outcome = record(words, command);
    expect_number(outcome.status, 0);
    expect_text(outcome.out, run_ok("%s", command));
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, limit);
    return report_of("rec");
}

static int64_t lost(yajl_val report) {
    return number_at(report, "missing[kind=lost].count");
}

Test(tables, call_paths) {
    yajl_val report = record_past("4194304", "fd,calls", "branch_out 22");
    expect_between(lost(report), (1 << 23) - 4194304, 1 << 23);
    expect_number(number_at(report, "counters.FD_LIVE.total"), 1);
}

Test(tables, nested_calls) {
    yajl_val report = record_past("1376255", "fd,calls", "nest_calls 1500000");
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*;sink") + lost(report), 1500000);
    expect_text(text_at(report, "descriptors[*].stack[*]"), "dive;resurface");
}

Test(tables, locks) {
    yajl_val report = record_past("2097152", "lock", "use_locks 2200000");
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), 2097152);
    expect_between(lost(report), 2200000 - 2097152, 2 * (2200000 - 2097152));
    expect_number(count_at(report, "problems[*]"), 0);
}

Test(tables, order_edges) {
    yajl_val report = record_past("2097152", "lock", "order_locks 1500");
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), 1500 * 1501);
    /* One edge joins the two classes. */
    expect_number(lost(report), 1500 * 1500 + 1 - 2097152);
    expect_number(count_at(report, "problems[*]"), 0);
}

Test(tables, problems) {
    yajl_val report = record_past("10000", "fd", "misuse_everywhere 14");
    expect_number(number_at(report, "problems[kind=double_close].count") + lost(report), 1 << 14);
}

Test(tables, a_million_threads_over_a_run_fit_in_little_memory) {
    struct outcome outcome = record("all", "./load serve_requests 1000000");
    expect_between(strtol(outcome.out, NULL, 10), 1, 16 << 10);
    yajl_val report = report_of("rec");
    expect_number(number_at(report, "processes[0].threads[start=serve].threads"), 1000000);
    expect_number(count_at(report, "missing[kind=lost]"), 0);
}
