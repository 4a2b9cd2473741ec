/* `profplug run`, `cflags` and `libs`. */
#include "reading.h"

#include <signal.h>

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

Test(run, a_program_that_cannot_start_gets_one_message) {
    struct outcome outcome = run("profplug run ./absent");
    expect_number(outcome.status, 2);
    expect_text(outcome.err, "profplug: cannot run ./absent: No such file or directory\n");
}

Test(run, a_program_given_as_the_command_is_pointed_to_run) {
    expect_contains(run("profplug ./app").err, "`profplug run`");
    expect_text(run_ok("profplug help"), run_ok("profplug --help"));
}

Test(run, flags_are_quoted_for_a_prefix_with_spaces) {
    run_ok("mkdir 'my tools' && cp -a \"$BUILD/bin\" \"$BUILD/lib\" 'my tools'");
    run_ok(
        "PATH=\"$PWD/my tools/bin:$PATH\"; profplug cflags | grep -q 'my tools' &&"
        "eval \"$CC $(profplug cflags) \\\"$PROGRAMS/tool/server.c\\\" $(profplug libs) -o app\"");
    expect_contains(run("'my tools/bin/profplug' cflags").err, "eval");
    expect_text(run("profplug cflags").err, "");
    expect_number(number_at(record_ok("fd", "./app </dev/null"), "counters.FD_LIVE.total"), 1);
}
