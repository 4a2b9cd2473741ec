/* Files that are not whole recordings, and other wrong turns. */
#include "made_recording.h"
#include "reading.h"

#include <signal.h>
#include <unistd.h>

static void expect_refusal(const char *command, const char *cause) {
    struct outcome outcome = run("%s", command);
    expect_number(outcome.status, 2);
    expect_contains(outcome.err, cause);
}

static void make_version(const char *path, uint32_t version) {
    struct made made = made_start(SECOND);
    made.header->version = version;
    made_save(&made, path);
}

Test(inputs, each_fault_is_named) {
    make_version("whole.prof", PP_FORMAT_VERSION);
    make_version("newer.prof", PP_FORMAT_VERSION + 1);
    make_version("swapped.prof", __builtin_bswap32(PP_FORMAT_VERSION));
    run_ok(": >empty; head -c 100 whole.prof >stub; head -c 1100 whole.prof >cut; mkfifo pipe;"
           "mkdir folder; (head -c 1024 whole.prof; head -c 4096 /dev/zero) >hollow");
    expect_refusal("profplug report empty", "empty: the file is empty");
    expect_refusal("profplug report stub", "truncated");
    expect_refusal("profplug report cut", "truncated: the file has 1100 of");
    expect_refusal("profplug report hollow", "damaged");
    expect_refusal("profplug report /bin/sh", "not a profplug recording");
    expect_refusal("profplug report newer.prof", "newer");
    expect_refusal("profplug report swapped.prof", "byte order");
    expect_refusal("profplug report pipe", "not a regular file");
    expect_refusal("profplug report folder", "no recordings in this folder");
    expect_refusal("profplug report absent", "No such file");
    expect_refusal("profplug report 99999999", "no such file or running process");
    expect_refusal(formatted("profplug stacks %d", getpid()), "is not recording");
    expect_refusal("profplug report", "name a recording");
    expect_refusal("profplug repot", "no command 'repot'");
    expect_refusal("profplug report whole.prof >/dev/full", "cannot write");
    expect_refusal("profplug export -f folded -o whole.prof newer.prof", "will not be overwritten");
}

Test(inputs, a_damaged_file_in_a_folder_is_left_out_aloud) {
    run_ok("mkdir rec && : >rec/bad.prof");
    make_version("rec/good.prof", PP_FORMAT_VERSION);
    struct outcome report = run("profplug report rec");
    expect_number(report.status, 0);
    expect_contains(report.out, "Incomplete: rec/bad.prof was left out");
    expect_number(run("profplug check rec").status, 2);
}

Test(inputs, a_folder_counts_a_process_once_however_many_snapshots_it_has) {
    run_ok("mkdir rec");
    for (uint64_t seconds = 1; seconds <= 3; seconds++) {
        struct made made = made_start(seconds * SECOND);
        made.header->state = seconds < 3 ? PP_SNAPSHOT : PP_EXITED;
        made_call(&made, NULL, 1)->calls = seconds;
        made_save(&made, formatted("rec/%d.prof", (int)seconds));
    }
    expect_text(folded("rec", "CALL_COUNT"), "[unknown] 3\n");
    expect_contains(run("profplug report rec").err, "left out 2 snapshots");
    expect_contains(run("profplug report rec/*").err, "counts twice");
    run_ok("rm rec/3.prof");
    expect_text(folded("rec", "CALL_COUNT"), "[unknown] 2\n");
}

Test(inputs, references_that_lead_nowhere_read_as_unknown) {
    struct made made = made_start(SECOND);
    struct pp_node *loop = made_call(&made, NULL, 5), *stray = made_call(&made, NULL, 5);
    loop->parent = made_ref(&made, loop);
    stray->parent = UINT32_MAX;
    made_record(&made, (enum pp_type)999, 200);
    made_record(&made, PP_UNFINISHED, 200);
    made_call(&made, NULL, 0);
    made_save(&made, "made.prof");
    expect_text(folded("made.prof", "CALL_COUNT"), "[unknown] 3\n");
}

Test(run, passes_on_arguments_and_status_and_finds_its_way_past_spaces) {
    build("server", "tool/server.c", "");
    struct outcome outcome = run("echo | profplug run -w fd -o 'my files, too/' ./server --help");
    expect_number(outcome.status, 0);
    expect_text(outcome.out, "served 1\n");
    expect_lacks(outcome.err, "no recording");
    expect_contains(text_at(report_of("'my files, too'"), "descriptors[*].target"), "--help");
    expect_contains(run("profplug run --report ./server </dev/null").err, "Descriptors: 1 still");
    expect_number(run("profplug run -q sh -c './server; exit 7' </dev/null").status, 7);
    expect_refusal("profplug run server", "try ./server");
}

Test(run, passes_on_signals_and_trims_what_a_killed_program_left) {
    build("server", "tool/server.c", "");
    struct job job = start_job("profplug run -o killed.prof ./server");
    send_input(&job, "\n");
    await_output(&job, "served 1");
    kill(job.pid, SIGTERM);
    run_ok("until profplug report killed.prof | grep -q killed\\ after; do sleep 0.01; done");
    struct outcome outcome = finish_job(&job);
    expect_number(outcome.status, 128 + SIGTERM);
    expect_contains(outcome.err, "its recording is whole");
    run_ok("test $(wc -c <killed.prof) -lt 1000000");
    expect_number(number_at(report_of("killed.prof"), "counters.FD_LIVE.total"), 2);
}

Test(run, says_what_to_do_when_nothing_was_recorded) {
    build_plain("plain", "tool/descriptor_misuse.c", "");
    struct outcome outcome = run("profplug run ./plain");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "profplug cflags");
}

Test(run, flags_are_quoted_for_a_prefix_with_spaces) {
    run_ok("mkdir 'my tools' && cp -a \"$BUILD/bin\" \"$BUILD/lib\" 'my tools'");
    run_ok(
        "PATH=\"$PWD/my tools/bin:$PATH\"; profplug cflags | grep -q 'my tools' &&"
        "eval \"$CC $(profplug cflags) \\\"$PROGRAMS/tool/server.c\\\" $(profplug libs) -o app\"");
    expect_number(number_at(record_ok("fd", "./app </dev/null"), "counters.FD_LIVE.total"), 1);
}
