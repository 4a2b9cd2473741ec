/* However a process ends, its recording says how, and is not much longer than its content. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>

enum { KIB = 1 << 10, MIB = 1 << 20, EVENTS_IN_MIB = 262 };

#define STREAM "fd,trace:stream:nocalls"

static void build_endings(void) {
    build("endings", "files/endings.c", "-rdynamic -I$BUILD/include");
}

TestSuite(endings, .init = build_endings);

static int64_t longest_file(void) {
    return strtol(run_ok("stat -c %%s rec/* | sort -n | tail -n 1"), NULL, 10);
}

static struct outcome record_if_allowed(const char *words, const char *scenario) {
    struct outcome outcome = record(words, formatted("./endings %s", scenario));
    if (outcome.status == STATUS_DENIED)
        cr_skip_test("this system does not allow %s", scenario);
    return outcome;
}

static void expect_whole(const char *state, int64_t mebibytes) {
    yajl_val report = report_of("rec");
    expect_text(text_at(report, "processes[*].state"), state);
    expect_number(number_at(report, "counters.FD_LIVE.total"), 1);
    expect_number(count_at(report, "missing[kind=full]"), 0);
    yajl_val summary = parse_json(run_ok("profplug events --summary --json rec"));
    expect_number(number_at(summary, "threads[*].events"), mebibytes * EVENTS_IN_MIB + 1);
}

Test(endings, a_killed_process_leaves_a_short_file) {
    static const char *const words[] = {"on", "all,trace,control", STREAM};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        expect_number(record(words[i], "exec ./endings die").status, 128 + SIGKILL);
        expect_between(longest_file(), KIB, 2 * MIB);
        expect_number(number_at(report_of("rec"), "counters.FD_LIVE.total"), 1);
    }
    record(STREAM, "exec ./endings die 12");
    expect_whole("killed", 12);
    expect_between(longest_file(), 12 * MIB, 18 * MIB);
}

Test(endings, every_exec_is_passed_on_and_is_no_kill) {
    run_ok("$CC -O2 -rdynamic -I$BUILD/include $PROGRAMS/files/endings.c -I$PROGRAMS -o plain");
    struct outcome plain = run("./plain exec_in_every_way");
    expect_number(occurrences(plain.out, "inherited a b c d e\n"), 4);
    expect_number(occurrences(plain.out, "given a b c d e\n"), 6);
    expect_outcome(record("on", "./endings exec_in_every_way"), plain);
    yajl_val report = report_of("rec");
    expect_number(count_at(report, "processes[state=replaced]"), 10);
    expect_number(count_at(report, "processes[state=exited]"), 1);
    expect_between(longest_file(), KIB, 128 * KIB);
    expect_lacks(run_ok("profplug report rec"), "killed");
}

Test(endings, an_exec_that_fails_or_is_a_vfork_childs_changes_nothing) {
    record(STREAM, "exec ./endings die_after_failed_execs 3");
    expect_whole("killed", 3);
    record(STREAM, "exec ./endings die_after_exec_in_vfork_child 3");
    expect_whole("killed", 3);
}

Test(endings, a_process_that_changes_user_has_a_reserve) {
    expect_outcome(record_if_allowed("on", "change_user"), SILENT_SUCCESS);
    expect_between(longest_file(), KIB, 64 * MIB);
    expect_number(number_at(report_of("rec"), "counters.FD_LIVE.total"), 1);
    expect_outcome(record("lock", "./endings change_user_and_use_locks 50000"), SILENT_SUCCESS);
    expect_number(number_at(report_of("rec"), "counters.LOCK_COUNT.total"), 50000);
    expect_outcome(record(STREAM, "./endings change_user 70"), SILENT_SUCCESS);
    expect_whole("exited", 70);
}

Test(endings, past_the_reserve_the_report_says_what_is_missing) {
    struct outcome outcome = record_if_allowed("lock", "change_user_and_use_locks 400000");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "cannot grow: Permission denied");
    expect_contains(text_at(report_of("rec"), "missing[kind=full].message"), "Permission denied");
}

Test(endings, a_new_root_loses_nothing) {
    run_ok("mkdir jail");
    expect_outcome(record_if_allowed(STREAM, "change_root 3"), SILENT_SUCCESS);
    expect_whole("exited", 3);
}

Test(endings, a_file_that_was_moved_grows_and_is_cut) {
    run_ok("mkdir before && PROFPLUG=" STREAM ",quiet,out=before/ ./endings rename_folder 3");
    expect_whole("exited", 3);
    expect_between(longest_file(), 3 * MIB, 4 * MIB);
}

Test(endings, a_child_with_its_parents_pid_has_its_own_paths) {
    expect_outcome(record_if_allowed("fd", "fork_with_same_pid"), SILENT_SUCCESS);
    expect_number(count_at(report_of("rec"), "processes[pid=1]"), 2);
    expect_text(folded("rec", "FD_LIVE"), "main;fork_with_same_pid;leak 3\n");
}

Test(endings, a_child_with_its_parents_pid_and_memory_does_not_end_the_recording) {
    expect_outcome(record_if_allowed("fd", "clone_with_same_pid"), SILENT_SUCCESS);
    expect_text(text_at(report_of("--process 1 rec"), "processes[*].state"), "replaced");
}

/* NFS refuses an exclusive lock on a file that is open only for reading. */
Test(endings, a_finished_recording_is_replaced_where_locks_fail) {
    if (run("strace -o log true").status != 0)
        cr_skip_test("cannot trace a process here");
    build("small", "small.c", "");
    run_ok("PROFPLUG=fd,out=last.prof ./small");
    run_ok("PROFPLUG=fd,out=last.prof strace -o log -P $PWD/last.prof -e openat ./small");
    expect_lacks(read_file("log"), "O_RDONLY");
    run_ok("PROFPLUG=lock,out=last.prof strace -o log -e inject=flock:error=ENOLCK ./small");
    expect_text(run_ok("ls *.prof"), "last.prof\n");
    expect_number(number_at(report_of("last.prof"), "counters.LOCK_COUNT.total"), 3);
}
