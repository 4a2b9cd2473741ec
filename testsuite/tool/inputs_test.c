/* Files that are not whole recordings, and other wrong turns. */
#include "made_recording.h"
#include "reading.h"

#include <unistd.h>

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
    expect_refusal("profplug report /bin/sh", "not a profplug recording; name the .prof file");
    expect_refusal("profplug report newer.prof", "newer");
    expect_refusal("profplug report swapped.prof", "byte order");
    expect_refusal("profplug report pipe", "not a regular file");
    expect_refusal("profplug report folder", "no recordings in this folder");
    expect_refusal("profplug report absent", "No such file or directory; a run with");
    expect_refusal("profplug report 99999999", "no such file or running process");
    expect_refusal(formatted("profplug report %d", getpid()), "is not recording");
    expect_refusal("profplug top whole.prof", "read a recording with `profplug report`");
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

Test(inputs, an_export_with_no_place_for_losses_tells_of_them) {
    struct made made = made_start(SECOND);
    made.header->losses[PP_LOSS_LOCKS] = 4321;
    made_save(&made, "made.prof");
    expect_contains(run("profplug export --format folded made.prof").err, "4,321");
    expect_contains(run("profplug export --format igprof made.prof").err, "4,321");
}

Test(inputs, a_counter_that_only_some_processes_recorded_says_so) {
    make_version("whole.prof", PP_FORMAT_VERSION);
    struct made made = made_start(SECOND);
    made.header->pid++;
    made.header->words &= ~PP_WORD_FD;
    made_save(&made, "less.prof");
    expect_contains(screen_of("report whole.prof less.prof"),
                    "only some of the processes recorded FD_USED, FD_LIVE\n");
    expect_lacks(screen_of("report less.prof"), "only some");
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
