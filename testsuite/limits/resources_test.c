/* When the system runs short, the program finishes as it would have, one message names the cause,
   and the report says what is missing. */
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void build_load(void) {
    build("load", "limits/load.c", "-rdynamic");
}

TestSuite(resources, .init = build_load);

static void expect_one_message(struct outcome outcome, const char *cause) {
    expect_number(outcome.status, 0);
    expect_text(outcome.out, "done\n");
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, cause);
}

static void expect_admission(const char *cause) {
    yajl_val report = report_of("rec");
    expect_contains(text_at(report, "missing[kind=full].message"), cause);
    expect_between(number_at(report, "missing[kind=lost].count"), 1, INT64_MAX);
    expect_number(count_at(report, "problems[*]"), 0);
    expect_contains(run_ok("profplug report rec"), cause);
}

/* Records to a disk of its own, which only this command sees, and keeps the result in ./rec. */
static struct outcome on_small_disk(int kilobytes, const char *first, const char *scenario) {
    if (run("mkdir -p disk && unshare -rm mount -t tmpfs none disk").status != 0)
        cr_skip_test("cannot mount a file system here");
    return run("rm -rf rec; unshare -rm sh -ec 'mount -t tmpfs -o size=%dk none disk; %s; "
               "PROFPLUG=all,trace,quiet,out=disk/ ./load %s; "
               "rm -f disk/filler; profplug report disk >/dev/null 2>&1 || test $? = 2; "
               "cp -r disk rec'",
               kilobytes, first, scenario);
}

Test(resources, a_disk_that_is_full_at_the_start) {
    expect_one_message(on_small_disk(64, "head -c 64k /dev/zero >disk/filler", "branch_out 4"),
                       "No space left");
    expect_text(run_ok("ls rec"), "");
}

Test(resources, a_disk_that_fills_at_any_point) {
    for (int kilobytes = 4; kilobytes <= 2048; kilobytes *= 2)
        expect_one_message(on_small_disk(kilobytes, ":", "branch_out 15"), "No space left");
    expect_admission("No space left");
}

Test(resources, a_child_that_finds_the_disk_full) {
    struct outcome outcome = on_small_disk(512, ":", "branch_out_in_a_child 15");
    expect_number(outcome.status, 0);
    expect_text(outcome.out, "done\ndone\n");
    expect_number(occurrences(outcome.err, "No space left"), 2);
}

Test(resources, a_limit_on_file_size) {
    for (int bytes = 1000; bytes <= 1 << 20; bytes *= 4)
        expect_one_message(
            record("all,trace", formatted("prlimit --fsize=%d ./load branch_out 15", bytes)),
            "File too large");
    expect_admission("File too large");
}

Test(resources, a_limit_on_address_space) {
    yajl_val report = record_ok("all,trace", "prlimit --as=200000000 ./load branch_out 4");
    expect_number(count_at(report, "missing[kind=lost]"), 0);
    for (int megabytes = 4; megabytes <= 64; megabytes *= 2) {
        struct outcome outcome = record(
            "fd,lock,time,mem", formatted("prlimit --as=%d ./load branch_out 19", megabytes << 20));
        expect_one_message(outcome, "profplug: ");
    }
    expect_between(count_at(report_of("rec"), "missing[kind=lost]"), 1, INT64_MAX);
}

Test(resources, the_last_free_descriptor_is_the_programs) {
    yajl_val report = record_ok("all,trace", "prlimit --nofile=4 ./load branch_out 4");
    expect_text(text_at(report, "descriptors[*].fd"), "3");
}

Test(resources, locking_all_memory_does_not_pin_the_unused_recording) {
    if (run("./load lock_memory").status == STATUS_DENIED)
        cr_skip_test("may not lock memory here");
    struct outcome outcome = record("fd,lock,time,mem,trace", "./load lock_memory");
    expect_number(outcome.status, 0);
    expect_between(strtol(outcome.out, NULL, 10), 1, 32 << 10);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*;left_a*"), 2047);
}

static void check_killed_recording(const char *words, int delay_us) {
    enum { WORKERS = 4, THREADS = 6 };
    struct job job =
        start_job("PROFPLUG=%s,out=killed.prof ./load work_until_killed %d", words, WORKERS);
    await_output(&job, "ready");
    usleep(delay_us);
    expect_number(signal_job(&job, SIGKILL).status, 128 + SIGKILL);

    int64_t rounds = strtol(run_ok("od -An -td8 rounds"), NULL, 10);
    yajl_val report = report_of("killed.prof");
    expect_text(text_at(report, "processes[*].state"), "killed");
    expect_between(number_at(report, "counters.LOCK_COUNT.total"), rounds, rounds + THREADS);
    expect_between(number_at(report, "counters.FD_USED.total") - 1, rounds, rounds + THREADS);
    expect_between(number_at(report, "counters.FD_LIVE.total"), 0, THREADS);
    expect_between(count_at(report, "descriptors[*]"), 0, THREADS);
    expect_number(count_at(report, "problems[*]"), 0);
    if (value_at(report, "counters.CALL_COUNT"))
        expect_between(folded_total(folded("killed.prof", "CALL_COUNT"), "*one_round"), rounds,
                       rounds + THREADS);
    expect_number(run("profplug events killed.prof >/dev/null").status == 0,
                  occurrences(words, "trace"));
    remove("killed.prof");
}

Test(resources, sigkill_at_200_moments_leaves_every_finished_round) {
    static const char *const words[] = {"fd,lock", "fd,lock,calls", "all",
                                        "fd,lock,time,trace:size=64K"};
    srand(1);
    for (int i = 0; i < 200; i++)
        check_killed_recording(words[i % COUNT_OF(words)], rand() % (100 << i % 9));
}
