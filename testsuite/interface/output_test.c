/* Where a recording goes, and what it never harms. */
#include "support/support.h"

#include <signal.h>
#include <unistd.h>

static void build_programs(void) {
    build("small", "small.c", "");
    build("program", "interface/scenarios.c", "-rdynamic");
}

TestSuite(output, .init = build_programs);

static void expect_leaks(const char *recordings, int64_t count) {
    expect_number(number_at(report_of(recordings), "counters.FD_LIVE.total"), count);
}

Test(output, names_are_filled_in_and_the_mode_is_private) {
    const char *pid = run_ok("umask 0; printf $$; PROFPLUG=fd exec ./small >/dev/null");
    expect_text(run_ok("stat -c %%a profplug.small.%s.prof", pid), "600\n");
    pid = run_ok("printf $$; JOB=j7 PROFPLUG=fd,out=%%e-%%q{JOB}-%%h-%%p exec ./small >/dev/null");
    expect_leaks(formatted("small-j7-$(uname -n)-%s", pid), 1);
}

Test(output, only_a_finished_recording_is_replaced) {
    run_ok("PROFPLUG=fd,out=out.prof ./small && PROFPLUG=lock,out=out.prof ./small");
    expect_text(run_ok("ls *.prof"), "out.prof\n");
    expect_number(number_at(report_of("out.prof"), "counters.LOCK_COUNT.total"), 3);

    write_file("notes.prof", "precious");
    run_ok("PROFPLUG=fd,out=notes.prof ./small");
    expect_text(read_file("notes.prof"), "precious");
    expect_leaks("notes.*.prof", 1);

    run_ok("mkfifo pipe.prof && PROFPLUG=fd,out=pipe.prof ./small && test -p pipe.prof");
    run("PROFPLUG=fd,out=crash.prof ./program end %d", SIGKILL);
    run_ok("PROFPLUG=lock,out=crash.prof ./small");
    expect_leaks("crash.prof", 1);
}

Test(output, a_link_is_not_followed) {
    run_ok("PROFPLUG=fd,out=old.prof ./small && cp old.prof copy && ln -s old.prof link.prof && "
           "ln -s absent dangling.prof && ln old.prof hard.prof");
    run_ok("for name in link dangling hard; do PROFPLUG=lock,out=$name.prof ./small; done");
    expect_number(run("cmp old.prof copy").status, 0);
    expect_number(access("absent", F_OK), -1);
    expect_number(count_at(report_of("link.*.prof dangling.*.prof"), "processes[*]"), 2);
}

Test(output, two_processes_never_share_a_file) {
    struct job first = start_job("PROFPLUG=fd,out=out.prof ./small");
    await_output(&first, "ready");
    run_ok("for i in $(seq 16); do sleep 0.2 | PROFPLUG=fd,out=out.prof ./small & done; wait");
    finish_job(&first);
    expect_number(number_at(report_of("out.prof"), "processes[*].pid"), first.pid);
    expect_leaks("*.prof", 17);
}

Test(output, a_file_put_in_its_place_is_not_trimmed) {
    run_ok(
        "seq 200000 >data && cp data copy && PROFPLUG=fd,out=out.prof ./program replace_recording");
    expect_number(run("cmp out.prof copy").status, 0);
    expect_leaks("moved.prof", 1);
}

Test(output, changing_folder_and_closing_everything_lose_nothing) {
    run_ok("PROFPLUG=fd ./program wander_off");
    expect_leaks("*.prof", 2);
}

Test(output, every_end_leaves_a_recording_and_the_same_status) {
    static const int ends[] = {0, -1, -2, SIGTERM, SIGINT, SIGABRT, SIGSEGV, SIGBUS, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        expect_number(record("all,trace", formatted("exec ./program end %d", ends[i])).status,
                      ends[i] > 0 ? 128 + ends[i] : 5);
        expect_text(text_at(report_of("rec"), "descriptors[*].stack[*]"), "main;end;leak");
    }
}

Test(output, nothing_is_said_to_a_stderr_that_became_another_file) {
    run_ok("PROFPLUG=fd ./program replace_stderr");
    expect_text(read_file("data"), "precious");
    run_ok("PROFPLUG=fd,report ./program replace_stderr");
    expect_text(read_file("data"), "precious");
}

Test(output, a_closed_or_broken_stderr_does_no_harm) {
    expect_text(run_ok("PROFPLUG=fd,wrong ./small 2>&-"), run_ok("./small 2>&-"));
    expect_leaks("*.prof", 1);
    run_ok("mkfifo gone && exec 5<>gone 6>gone 5<&- && PROFPLUG=fd,wrong ./small 2>&6");
}

Test(output, a_folder_that_cannot_be_written_gets_one_message) {
    static const char *const faults[][2] = {{"absent/out.prof", "No such file"},
                                            {"small/out.prof", "Not a directory"},
                                            {"locked/out.prof", "Permission denied"}};
    const char *user = geteuid() ? "" : "setpriv --bounding-set=-dac_override";
    run_ok("mkdir -m 555 locked");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct outcome outcome = run("PROFPLUG=all,quiet,out=%s %s ./small", faults[i][0], user);
        expect_number(outcome.status, 0);
        expect_text(outcome.out, run_ok("./small"));
        expect_number(occurrences(outcome.err, "\n"), 1);
        expect_contains(outcome.err, faults[i][0]);
        expect_contains(outcome.err, faults[i][1]);
    }
}

Test(output, a_set_uid_program_ignores_the_variable) {
    run_ok("$CC -rdynamic program.o $(profplug libs --static) -o linked && mkdir -m 777 open");
    if (run("chown nobody program linked && chmod u+s program linked").status != 0 ||
        *run_ok("./program tell_if_privileged") != '1')
        cr_skip_test("cannot make a set-uid program here");
    const struct outcome privileged = {0, "1", ""};
    expect_outcome(run("PROFPLUG=fd,out=open/%%p ./program tell_if_privileged"), privileged);
    expect_outcome(run("PROFPLUG=fd,out=open/%%p ./linked tell_if_privileged"), privileged);
    expect_text(run_ok("ls open"), "");
}
