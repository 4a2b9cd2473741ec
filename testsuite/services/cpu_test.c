/* The programs burn stated amounts of their threads' CPU time, by the kernel's own clock. */
#include "support/support.h"

#include <stdlib.h>

static const char *const thread_kinds[] = {"cpu", "cpu,control"};

static void build_burner(void) {
    build("burner", "services/burner.c", "-rdynamic");
}

TestSuite(cpu, .init = build_burner);

/* At 1000 Hz, a tick is a millisecond. */
static char *profile(const char *words, const char *scenario) {
    record_ok(formatted("%s,cpu:hz=1000", words), formatted("./burner %s", scenario));
    return folded("rec", "PERF_TICKS");
}

static int64_t percent(const char *lines, const char *glob) {
    return (200 * folded_total(lines, glob) / folded_total(lines, "*") + 1) / 2;
}

Test(cpu, known_split) {
    int64_t used_ms = strtoll(record("cpu", "./burner split").out, NULL, 10) / 1000;
    char *lines = folded("rec", "PERF_TICKS");
    expect_between(percent(lines, "main;split;sixty"), 57, 63);
    expect_between(percent(lines, "main;split;thirty"), 27, 33);
    expect_between(percent(lines, "main;split;ten"), 7, 13);
    expect_between(2 * folded_total(lines, "*"), used_ms - 20, used_ms + 10);
}

Test(cpu, bursts_are_not_charged_to_the_wait_that_follows) {
    expect_between(percent(profile("cpu", "bursts"), "*;work"), 75, 100);
    expect_between(percent(profile("cpu", "bursts_on_one_core"), "*;work"), 75, 100);
}

Test(cpu, leaves_and_libraries) {
    for (size_t i = 0; i < COUNT_OF(thread_kinds); i++) {
        expect_between(percent(profile(thread_kinds[i], "leaves"), "main;leaves;leaf"), 70, 100);
        expect_between(percent(profile(thread_kinds[i], "library"), "main;library;fill"), 85, 100);
    }
}

Test(cpu, every_thread_is_covered) {
    profile("cpu", "blocked_signals");
    expect_between(folded_total(folded("rec", "PERF_TICKS"), "deaf_thread;work"), 190, 210);
    char *lines = profile("cpu", "brief_threads");
    expect_between(folded_total(lines, "brief_thread*"), 195, 260);
    expect_between(folded_total(lines, "brief_thread;work"), 140, 260);
    expect_between(folded_total(profile("cpu", "foreign"), "?unknown?"), 95, 110);
    expect_between(folded_total(profile("cpu", "among_idle_threads 500"), "main;*;work"), 350, 450);
}

Test(cpu, children_are_sampled) {
    for (size_t i = 0; i < COUNT_OF(thread_kinds); i++) {
        expect_between(folded_total(profile(thread_kinds[i], "forks 0"), "main;*sixty"), 90, 110);
        expect_between(folded_total(profile(thread_kinds[i], "forks 1"), "main;*sixty"), 90, 110);
    }
}
