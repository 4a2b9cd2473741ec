/* The sizes of real use are recorded whole, and memory follows the program's shape. */
#include "support/support.h"

static void build_load(void) {
    build("load", "limits/load.c", "-rdynamic");
}

TestSuite(sizes, .init = build_load);

static yajl_val record_whole(const char *words, const char *scenario) {
    yajl_val report = record_ok(words, formatted("./load %s", scenario));
    expect_number(count_at(report, "missing[kind=lost]") + count_at(report, "problems[*]"), 0);
    return report;
}

Test(sizes, a_million_call_paths) {
    expect_number(number_at(record_whole("calls", "branch_out 19"), "counters.CALL_COUNT.total"),
                  (1 << 20) + 1);
}

Test(sizes, a_million_live_locks) {
    yajl_val report = record_whole("lock", "use_locks 1000000");
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), 1000000);
    expect_number(number_at(report, "lock_classes[*].count"), 1000000);
}

Test(sizes, ten_thousand_live_threads) {
    if (run("./load keep_threads 10000").status == STATUS_DENIED)
        cr_skip_test("the system allows fewer threads");
    yajl_val report = record_whole("all", "keep_threads 10000");
    expect_number(number_at(report, "locks[name=common_lock].locked"), 10000);
    expect_number(number_at(report, "processes[0].threads[start=gather].threads"), 10000);
}

Test(sizes, a_million_nested_calls) {
    yajl_val report = record_whole("fd,calls", "nest_calls 1000000");
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*;sink"), 1000000);
    expect_text(text_at(report, "descriptors[*].stack[*]"), "dive;resurface");
}

static int64_t kilobytes_after_opens(const char *scenario, int opens) {
    yajl_val report = record_whole("fd", formatted("%s %d", scenario, opens));
    expect_number(number_at(report, "counters.FD_USED.total"), opens + 1);
    expect_text(text_at(report, "descriptors[*].stack[*]"),
                formatted("main;%s;resurface", scenario));
    return strtol(run_ok("du -k --apparent-size rec/*"), NULL, 10);
}

Test(sizes, closed_descriptors_leave_no_stacks_behind) {
    static const char *const scenarios[] = {"open_while_interpreting", "open_while_sinking"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        int64_t brief = kilobytes_after_opens(scenarios[i], 1100);
        expect_between(kilobytes_after_opens(scenarios[i], 5000), 1, brief + 16);
    }
}

struct footprint {
    int64_t file_kilobytes, resident_kilobytes;
};

/* Without `cpu`, whose samples go on finding new instructions for longer than this runs. */
static struct footprint footprint_of(int requests) {
    struct outcome outcome =
        record("fd,lock,time,mem,trace:size=64K", formatted("./load serve_requests %d", requests));
    expect_number(number_at(report_of("rec"), "locks[name=common_lock].locked"), requests);
    return (struct footprint){strtol(run_ok("du -k --apparent-size rec/*"), NULL, 10),
                              strtol(outcome.out, NULL, 10)};
}

Test(sizes, memory_does_not_grow_with_the_length_of_a_run) {
    struct footprint brief = footprint_of(4000);
    struct footprint lasting = footprint_of(24000);
    expect_between(lasting.file_kilobytes, 1, brief.file_kilobytes + 256);
    expect_between(lasting.resident_kilobytes, 1, brief.resident_kilobytes + 1024);
}
