/* The programs burn stated amounts of their threads' CPU time, by the kernel's own clock. */
#include "support/support.h"

#include <stdlib.h>

static const char *const word_sets[] = {"cpu", "cpu,control"};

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
    expect_between(percent(lines, "main;split;sixty*"), 57, 63);
    expect_between(percent(lines, "main;split;thirty*"), 27, 33);
    expect_between(percent(lines, "main;split;ten*"), 7, 13);
    expect_between(2 * folded_total(lines, "*"), used_ms - 20, used_ms + 10);
}

Test(cpu, bursts_are_not_charged_to_the_wait_that_follows) {
    expect_between(percent(profile("cpu", "bursts"), "*;work*"), 75, 100);
    expect_between(percent(profile("cpu", "bursts_on_one_core"), "*;work*"), 75, 100);
}

Test(cpu, leaves_and_libraries) {
    for (size_t i = 0; i < COUNT_OF(word_sets); i++) {
        expect_between(percent(profile(word_sets[i], "leaves"), "main;leaves;leaf"), 70, 100);
        expect_between(percent(profile(word_sets[i], "library"), "main;library;fill*"), 85, 100);
    }
}

Test(cpu, every_thread_is_covered) {
    profile("cpu", "blocked_signals");
    expect_between(folded_total(folded("rec", "PERF_TICKS"), "deaf_thread;work*"), 190, 210);
    char *lines = profile("cpu", "brief_threads");
    expect_between(folded_total(lines, "brief_thread*"), 195, 260);
    expect_between(folded_total(lines, "brief_thread;work*"), 140, 260);
    expect_between(folded_total(profile("cpu", "foreign"), "foreign_thread*"), 95, 110);
    expect_between(folded_total(profile("cpu", "among_idle_threads 500"), "main;*;work*"), 350,
                   450);
}

Test(cpu, the_hot_line_is_named) {
    record_ok("cpu", "./burner one_hot_line");
    run_ok("profplug export --format pprof -o out.pb.gz rec");
    char *top = run_ok("$(ls /usr/lib/go*/pkg/tool/*/pprof | tail -n 1) -top -lines "
                       "-sample_index=cpu out.pb.gz | grep -m1 'burner.c:'");
    expect_contains(top,
                    formatted("burner.c:%ld", line_in_program("services/burner.c", "/* hot */")));
}

Test(cpu, system_time_is_told_from_user_time) {
    char *times = record("cpu", "./burner in_kernel_and_out").out;
    int64_t kernels_ms = strtoll(times, NULL, 10);
    char *system = folded("rec", "CPU_SYSTEM");
    expect_between(kernels_ms, 100, INT64_MAX);
    expect_between(folded_total(system, "*") / 1000000, kernels_ms * 8 / 10, kernels_ms * 12 / 10);
    /* The other half of the run reads its clock, which is a system call too. */
    expect_between(percent(system, "*;read_zeros*"), 75, 100);
}

Test(cpu, a_rate_above_the_kernels_tick_keeps_the_total) {
    record_ok("cpu:hz=10000", "./burner blocked_signals");
    expect_between(folded_total(folded("rec", "PERF_TICKS"), "deaf_thread*"), 1950, 2100);
}

Test(cpu, a_small_alternate_stack_is_not_overrun) {
    expect_between(folded_total(profile("cpu", "small_signal_stack"), "*;work*"), 95, 110);
}

Test(cpu, samples_wait_for_a_crash_handler_and_then_go_on) {
    char *lines = profile("cpu", "surviving_a_crash");
    expect_number(folded_total(lines, "*on_crash*"), 0);
    expect_between(folded_total(lines, "*;sixty*"), 95, 165);
}

Test(cpu, gdb_does_not_stop_for_samples) {
    if (run("gdb -nx -batch -ex run true").status != 0)
        cr_skip_test("gdb cannot run programs here");
    char *session = run_ok("gdb -nx -q -batch -ex 'set environment PROFPLUG cpu,quiet,out=g.prof' "
                           "-ex run --args ./burner blocked_signals 2>&1");
    expect_contains(session, "exited normally");
    expect_between(folded_total(folded("g.prof", "PERF_TICKS"), "deaf_thread;work*"), 90, 110);
}

Test(cpu, children_are_sampled) {
    for (size_t i = 0; i < COUNT_OF(word_sets); i++) {
        expect_between(folded_total(profile(word_sets[i], "forks 0"), "main;*sixty*"), 90, 110);
        expect_between(folded_total(profile(word_sets[i], "forks 1"), "main;*sixty*"), 90, 110);
    }
}
