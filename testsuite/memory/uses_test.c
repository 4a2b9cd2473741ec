/* The peak, mappings, verdicts on lines, and resident memory. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define MIB (INT64_C(1) << 20)

static void build_uses(const char *flags) {
    build("uses", "memory/uses.c", formatted("-rdynamic -Wl,--no-as-needed %s", flags));
}

/* The command prints what the counter should charge to each of three functions. */
static void expect_own_count(const char *command, const char *counter,
                             const char *const functions[3]) {
    char *truth = record("mem", command).out, *lines = folded("rec", counter);
    for (size_t i = 0; i < 3; i++) {
        int64_t bytes = strtol(truth, &truth, 10);
        expect_between(bytes, 1, INT64_MAX);
        expect_number(folded_total(lines, formatted("*;%s*", functions[i])), bytes);
    }
}

Test(uses, peak_of_random_heaps) {
    build("random_heap", "memory/random_heap.c", "");
    for (int seed = 1; seed <= 3; seed++)
        expect_own_count(formatted("./random_heap %d", seed), "MEM_PEAK",
                         (const char *[]){"by_malloc", "by_calloc", "by_realloc"});
}

static void expect_peak(const char *scenario, int64_t bytes) {
    build_uses("");
    yajl_val report = record_ok("mem", formatted("./uses %s", scenario));
    expect_number(number_at(report, "counters.MEM_LIVE.peak"), bytes);
    expect_number(number_at(report, "counters.MEM_PEAK.total"), bytes);
}

Test(uses, a_busy_threads_freed_blocks_are_no_part_of_a_peak) {
    expect_peak("smaller_block_after_peak", 3000 + 24);
}

Test(uses, a_busy_thread_makes_new_peaks_after_a_reset) {
    expect_peak("smaller_block_after_reset 100", 100);
}

Test(uses, a_thread_may_leave_changes_in_its_batch_for_the_next) {
    build_uses("");
    const char *command = "env PROFPLUG_RUNTIME=$BUILD/testsuite/libprofplug-checked.so "
                          "./uses busy_at_thread_end 70";
    expect_number(record("mem", command).status, 0);
    expect_number(folded_total(folded("rec", "MEM_LIVE"), "*;first_line"), 70L * 24);
    expect_number(folded_total(folded("rec", "MEM_LIVE"), "*;second_line"), 70L * 24);
}

Test(uses, peak_adds_up_among_threads) {
    build_uses("");
    yajl_val report = record_ok("mem", "./uses racing_peaks");
    int64_t peak = number_at(report, "counters.MEM_LIVE.peak");
    expect_between(peak, 100000, 1300000);
    expect_between(number_at(report, "counters.MEM_PEAK.total"), peak - peak / 100,
                   peak + peak / 100);
}

static void expect_blocks_of_busy_threads(const char *recording) {
    expect_number(folded_total(folded(recording, "MEM_LIVE"), "*;keep_small_blocks"), 3L * 50 * 24);
}

Test(uses, the_level_is_exact_while_threads_hold_back_their_changes) {
    build_uses("");
    struct job job = start_job("PROFPLUG=mem,control,quiet,out=run.prof ./uses busy_threads 1");
    await_output(&job, "ready\n");
    expect_blocks_of_busy_threads("run.prof");
    run_ok("profplug ctl %d dump snapshot.prof", job.pid);
    expect_blocks_of_busy_threads("snapshot.prof");
    signal_job(&job, SIGKILL);
    expect_blocks_of_busy_threads("run.prof");
}

Test(uses, mappings) {
    build_uses("");
    for (int seed = 1; seed <= 3; seed++)
        expect_own_count(formatted("./uses random_mappings %d", seed), "MAP_LIVE",
                         (const char *[]){"map_first", "map_second", "move_page"});
    yajl_val report = record_ok("mem:sample", "./uses racing_mappings");
    expect_number(number_at(report, "counters.MAP_LIVE.total"), 60L * 65536);
    expect_number(count_at(report, "counters.MAP_LIVE.estimated"), 0);
}

Test(uses, only_the_leak_is_rising) {
    build_uses("");
    yajl_val report = record_ok("mem,fd", "./uses serves");
    expect_text(text_at(report, "heap_sites[verdict=rising].function"), "allocate");
    expect_between(number_at(report, "heap_sites[0].rise"), 600000, 1900000);
    expect_text(text_at(report, "heap_sites[function=fill_cache].verdict"), "in use");
    expect_text(text_at(report, "heap_sites[function=collect_now_and_then].verdict"), "in use");
    int64_t last = count_at(report, "processes[0].heap_history.bytes[*]") - 1;
    expect_number(number_at(report, "processes[0].heap_history.bytes[%ld]", last),
                  number_at(report, "counters.MEM_LIVE.total"));
    char *text = run_ok("profplug report --memory rec | grep -B1 rising:");
    expect_contains(text, "leak_steadily");
    run_ok("profplug check rec");
}

Test(uses, what_libc_keeps_comes_last) {
    build_uses("");
    yajl_val report = record_ok("mem:lost", "./uses uses_libc");
    expect_text(text_at(report, "heap_sites[0].function"), "copy_name");
    expect_number(count_at(report, "heap_sites[verdict=system]"),
                  count_at(report, "heap_sites[*]") - 1);
    expect_number(number_at(report, "heap_sites[*].live"),
                  number_at(report, "counters.MEM_LIVE.total"));
    expect_number(number_at(report, "counters.MEM_LOST.total"), 0);
}

static void expect_part(yajl_val report, const char *part, int64_t mib, int64_t slack) {
    int64_t bytes = number_at(report, "processes[0].resident.%s", part);
    cr_expect(bytes > (mib - 1) * MIB && bytes < (mib + slack) * MIB, "%s is %ld", part, bytes);
}

/* Huge pages may round a part up. */
static void expect_some_of_each(yajl_val report) {
    expect_part(report, "heap", 20, 1);
    expect_part(report, "allocator", 30, 3);
    expect_part(report, "mappings", 12, 3);
    expect_part(report, "stacks", 4, 3);
    expect_part(report, "variables", 6, 3);
    expect_part(report, "unexplained", 0, 3);
    expect_number(count_at(report, "warnings[kind=own_allocator]"), 0);
}

Test(uses, resident_memory_live_and_at_exit) {
    build_uses("");
    struct job job = start_job("PROFPLUG=mem,quiet,out=uses.prof ./uses some_of_each 1");
    await_output(&job, "ready");
    yajl_val report = report_of(formatted("%d", job.pid));
    int64_t rss =
        1024 * strtol(run_ok("awk '/^Rss/ {print $2}' /proc/%d/smaps_rollup", job.pid), NULL, 10);
    expect_between(number_at(report, "processes[0].resident.total"), rss - MIB / 4, rss + MIB / 4);
    expect_some_of_each(report);
    finish_job(&job);
    expect_some_of_each(report_of("uses.prof"));
}

static int64_t own_allocators(const char *words, const char *scenario) {
    cr_assert_eq(record(words, formatted("./uses %s", scenario)).status, 0);
    return count_at(report_of("rec"), "warnings[kind=own_allocator]");
}

Test(uses, own_allocator_only_where_memory_is_unexplained) {
    build_uses("");
    expect_number(own_allocators("mem", "forks_when_large"), 0);
    expect_number(own_allocators("mem", "own_mappings"), 0);
    expect_number(own_allocators("mem", "padded_blocks"), 0);
    expect_number(own_allocators("light", "small_blocks"), 0);
    expect_number(own_allocators("fd", "moves_the_break"), 0);
    expect_number(own_allocators("light", "moves_the_break"), 1);
    expect_contains(run_ok("profplug check rec"), "track file");
    expect_number(run("profplug check --fail-on own_allocator rec").status, 1);
    write_file("known", "own_allocator:uses\n");
    run_ok("profplug check --fail-on own_allocator -s known rec");
}

Test(uses, a_shared_allocators_mappings_are_not_the_programs) {
    build_uses("-ljemalloc");
    expect_number(own_allocators("mem", "small_blocks"), 0);
    yajl_val report = report_of("rec");
    expect_number(number_at(report, "counters.MAP_LIVE.total"), 0);
    expect_part(report, "heap", 48, 1);
    record_ok("mem", "./uses by_mallocx");
    expect_number(folded_total(folded("rec", "MEM_TOTAL"), "main;by_mallocx"), 4321);
    expect_number(folded_total(folded("rec", "MEM_LIVE"), "main;by_mallocx"), 4000);
}

Test(uses, an_allocator_in_the_executable_is_named) {
    build_uses("-l:libjemalloc_pic.a -lm");
    expect_number(own_allocators("mem", "small_blocks"), 1);
    expect_contains(text_at(report_of("rec"), "warnings[0].message"), "jemalloc");
}

Test(uses, new_is_the_programs_own_call) {
    write_file("both.cpp", "#include <stdexcept>\n"
                           "void *volatile kept;\n"
                           "int main() {\n"
                           "    kept = new char[100];\n"
                           "    std::runtime_error error(\"libstdc++ makes a copy of this\");\n"
                           "}\n");
    run_ok("$CXX -O2 $PLUGIN both.cpp -o both");
    record_ok("mem", "./both");
    char *report = run_ok("profplug report rec");
    expect_contains(report, "main  both.cpp:4\n");
    expect_contains(report, "main  both.cpp:5  via libstdc++.so\n");
}
