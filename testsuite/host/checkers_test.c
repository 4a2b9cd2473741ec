/* Sanitizers and valgrind tell what they told before, in a forked child too. */
#include "support/support.h"

static const char *const words[] = {"all,trace,slow,mem:lost,control", "light", "paused"};

/* All that the command prints and its status, less the runtime's line and numbers that vary. */
static const char *findings_of(const char *setting, const char *command) {
    return run_ok("rm -rf rec; mkdir rec; { PROFPLUG=%s %s; echo status $?; } 2>&1 | tee log | "
                  "sed -E '/^profplug: /d; s/0x[0-9a-f]{4,}|==[0-9]+==|[pt]id=[0-9]+|M[0-9]+//gi; "
                  "s/, (running|finished)| in loss record.*//'",
                  setting, command);
}

/* `finding` must be made twice, by the child and by its parent. Leaves the last word's recording.
 */
static void compare(const char *command, const char *finding, size_t word_count) {
    const char *dormant = findings_of("off", command);
    if (occurrences(dormant, "FATAL: ThreadSanitizer") || occurrences(dormant, "fatal error"))
        cr_skip_test("the sanitizer cannot run here: %s", dormant);
    expect_number(occurrences(dormant, finding), 2);
    for (size_t i = word_count; i--;)
        expect_text(findings_of(formatted("%s,quiet,out=rec/", words[i]), command), dormant);
}

static void compare_sanitized(const char *flags, const char *finding) {
    build("faulty", "host/faulty.c", formatted("-g -fno-omit-frame-pointer %s", flags));
    compare("./faulty", finding, COUNT_OF(words));
}

static void expect_to_stand_aside(const char *name) {
    char *log = read_file("log");
    expect_number(occurrences(log, "profplug: not recording: "), 1);
    expect_contains(run_ok("grep ^profplug: log"), name);
    yajl_val report = report_of("rec");
    expect_number(count_at(report, "counters.FD_LIVE"), 0);
    expect_contains(text_at(report, "missing[kind=blind].message"), name);
    expect_lacks(run_ok("profplug export --format prometheus rec"), "profplug_problems{");
    expect_number(run("profplug check --strict rec").status, 1);
}

static void expect_all_but_the_heap(void) {
    yajl_val report = report_of("rec");
    expect_number(number_at(report, "counters.FD_LIVE.total"), 2);
    expect_number(count_at(report, "counters.MEM_TOTAL"), 0);
    expect_contains(text_at(report, "missing[kind=blind].message"), "`mem` saw nothing");
}

Test(checkers, thread_sanitizer) {
    compare_sanitized("-fsanitize=thread", "SUMMARY: ThreadSanitizer: lock-order-inversion");
    expect_to_stand_aside("ThreadSanitizer");
}

Test(checkers, thread_sanitizer_in_the_executable) {
    compare_sanitized("-fsanitize=thread -static-libtsan",
                      "SUMMARY: ThreadSanitizer: lock-order-inversion");
    expect_all_but_the_heap();
}

Test(checkers, address_sanitizer) {
    compare_sanitized("-fsanitize=address", " in lose_block ");
    expect_all_but_the_heap();
}

Test(checkers, address_sanitizer_in_the_executable) {
    compare_sanitized("-fsanitize=address -static-libasan", " in lose_block ");
    expect_all_but_the_heap();
}

Test(checkers, a_live_threads_argument_is_no_leak) {
    build("program", "host/thread_arguments.c", "-fsanitize=address");
    if (run("./program").status != 0)
        cr_skip_test("this sanitizer does not follow the arguments of threads");
    expect_outcome(record("on", "./program"), SILENT_SUCCESS);
}

Test(checkers, leak_sanitizer) {
    compare_sanitized("-fsanitize=leak", " in lose_block ");
    expect_all_but_the_heap();
}

Test(checkers, memcheck) {
    build("faulty", "host/faulty.c", "-g");
    compare("valgrind -q --leak-check=full --error-exitcode=9 ./faulty",
            "777 bytes in 1 blocks are definitely lost", 1);
    expect_to_stand_aside("valgrind");
}

Test(checkers, callgrind_survives_samples) {
    build("threads", "host/brief_threads.c", "");
    yajl_val report =
        record_ok("on", "valgrind -q --tool=callgrind --callgrind-out-file=counts ./threads");
    expect_number(number_at(report, "counters.THREAD_USED.total"), 300);
    expect_between(number_at(report, "counters.PERF_TICKS.total"), 1, INT64_MAX);
}
