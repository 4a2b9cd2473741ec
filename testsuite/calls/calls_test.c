#include "support/support.h"

/* Lines of "FUNCTION CALLS". */
static const char *calls_by_gcov(void) {
    build_plain("covered", "calls/sorting.c", "-O0 --coverage -fprofile-update=atomic");
    return run_ok("./covered && $($CC -print-prog-name=gcov) -tb covered.o | "
                  "awk '/^function/ && $2 != \"check_at\" { print $2, $4 }' | sort");
}

static const char *calls_by_profplug(void) {
    return run_ok("profplug export --format folded --counter CALL_COUNT rec | sed 's/.*;//' | "
                  "awk '$1 != \"check_at\" { calls[$1] += $2 } "
                  "END { for (name in calls) print name, calls[name] }' | sort");
}

Test(calls, counts_are_those_of_gcov_at_every_level) {
    static const char *const levels[] = {"-O0", "-Og", "-O1", "-O2", "-O3", "-Os"};
    static const char *const words[] = {"calls", "time", "time,throttle", "all,trace"};
    const char *truth = calls_by_gcov();
    expect_number(occurrences(truth, "\n"), 9);
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("program", "calls/sorting.c", levels[i]);
        for (size_t j = 0; j < COUNT_OF(words); j++) {
            record_ok(words[j], "./program");
            expect_text(calls_by_profplug(), truth);
        }
    }
}

Test(calls, threads_have_their_own_counts_and_recursion_is_marked) {
    build("program", "calls/sorting.c", "");
    yajl_val report = record_ok("calls", "./program");
    expect_number(number_at(report, "processes[0].threads[start=work].threads"), 3);
    expect_number(number_at(report, "processes[0].threads[start=main].calls"), 1);
    expect_number(number_at(report, "processes[0].threads[*].calls"),
                  number_at(report, "counters.CALL_COUNT.total"));
    expect_contains(text_at(report, "missing[kind=recursion].message"), "sort");
}

/* The program's own clock brackets each figure, however busy the machine is. */
static void check_own_times(const char *words) {
    yajl_val bounds = parse_json(record(words, "./program").out);
    const char *times = folded("rec", "CALL_TIME");
    expect_between(folded_total(times, "main;outer;inner"),
                   number_at(bounds, "inner[0]") / 100 * 98,
                   number_at(bounds, "inner[1]") / 100 * 102);
    expect_between(folded_total(times, "main;outer"), number_at(bounds, "outer[0]") / 100 * 98,
                   number_at(bounds, "outer[1]") / 100 * 102);
}

Test(calls, own_times_agree_with_the_programs_clock) {
    build("program", "calls/timed.c", "");
    check_own_times("time");
    check_own_times("time,clock:monotonic");
    check_own_times("all,trace");
}
