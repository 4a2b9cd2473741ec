#include "server.h"

#include <signal.h>
#include <unistd.h>

static int64_t total(const char *recording, const char *counter) {
    return number_at(report_of(recording), "counters.%s.total", counter);
}

Test(control, starting_midway_gives_whole_paths_and_no_false_alarm) {
    start_server("paused", "");
    order("leak 3");
    order("allocate 2");
    order("hold 1");
    expect_contains(ctl("status"), "nothing");
    expect_text(ctl("start fd,lock,calls mem"), "counting fd,lock,calls,mem\n");
    order("drop 1");
    order("shut 1");
    order("discard 1");
    order("leak 2");
    order("allocate 3");
    order("discard 1");
    ctl("stop");
    order("shut 1");
    order("discard 1");
    order("leak 5");
    expect_text(ctl("start"), "counting fd,lock,calls,mem\n");
    expect_text(ctl("stop lock"), "counting fd,calls,mem\n");
    expect_number(finish_job(&server).status, 0);

    expect_number(count_at(report_of("server.prof"), "problems[*]"), 0);
    expect_text(folded("server.prof", "FD_USED"), "main;serve;leak 2\n");
    expect_text(folded("server.prof", "FD_LIVE"), "main;serve;leak 1\n");
    expect_text(folded("server.prof", "MEM_LIVE"), "main;serve;allocate 100000\n");
    expect_number(folded_total(folded("server.prof", "CALL_COUNT"), "main;serve;leak"), 2);
}

Test(control, time_and_cpu_leave_out_the_pause) {
    start_server("paused", "");
    order("compute 10");
    ctl("start cpu:hz=1000,time");
    order("compute 10");
    ctl("stop");
    order("compute 10");
    expect_between(total("server.prof", "PERF_TICKS"), 98, 110);
    expect_number(total("server.prof", "CALL_COUNT"), 10);
    char *status = ctl("status");
    int64_t timed_ns = total("server.prof", "CALL_TIME");
    expect_between(timed_ns, 99000000, (figure(status, "process started") + 1) * 1000000000);
    order("compute 2");
    expect_number(total("server.prof", "CALL_TIME") / 1000000, timed_ns / 1000000);
}

Test(control, takes_no_descriptor_and_no_signal) {
    start_server("off", "");
    const char *look = "ls /proc/%1$d/fd; grep SigBlk /proc/%1$d/status";
    char *plain = run_ok(look, server.pid);
    start_server("all,control", "");
    ctl("dump");
    expect_text(run_ok(look, server.pid), plain);
    expect_text(
        run_ok("ls /proc/%d/task/*/fd/* | grep -vc task/%d/ || true", server.pid, server.pid),
        "0\n");
    expect_number(signal_job(&server, SIGUSR1).status, 128 + SIGUSR1);
}

Test(control, a_dump_is_a_private_snapshot_and_replaces_only_another) {
    start_server("fd,control", "");
    order("leak 2");
    expect_contains(ctl("dump 'a b.prof' --reason 'p99 went \\ up'"), "/a b.prof\n");
    order("leak 1");
    expect_contains(ctl("dump"), "/server.dump1.prof\n");
    expect_contains(ctl("flush"), "/server.prof\n");
    expect_number(total("'a b.prof'", "FD_LIVE"), 2);
    expect_number(total("server.dump1.prof", "FD_LIVE"), 3);
    expect_contains(run_ok("profplug report 'a b.prof'"), "p99 went \\");
    expect_text(run_ok("stat -c %%a 'a b.prof'"), "600\n");
    ctl("dump 'a b.prof'");
    expect_number(total("'a b.prof'", "FD_LIVE"), 3);

    write_file("notes", "mine");
    run_ok("ln -s notes link");
    expect_contains(refusal("dump notes"), "is not a snapshot");
    expect_contains(refusal("dump link"), "is not a snapshot");
    expect_contains(refusal("dump server.prof"), "is not a snapshot");
    expect_contains(refusal("dump missing/x"), "No such file or directory");
    expect_text(read_file("notes"), "mine");
}

static void await_file(const char *name) {
    run_ok("until ls %s; do sleep 0.02; done 2>&1", name);
}

Test(control, periodic_dumps_are_capped) {
    start_server("fd,dump:every=20ms:keep=2,control", "");
    await_file("| grep -E 'auto([5-9]|[0-9]{2})'");
    ctl("set dump:every 0");
    expect_text(run_ok("ls -A | grep -c 'auto\\|^\\.prof'"), "2\n");
    expect_number(access("server.auto1.prof", F_OK), -1);
}

Test(control, a_limit_sets_off_one_dump) {
    start_server("fd,dump:FD_LIVE=5", "");
    order("leak 5");
    run_ok("sleep 0.2; ! ls *auto* 2>&1");
    order("leak 1");
    await_file("server.auto1.prof");
    order("leak 3");
    expect_text(run_ok("sleep 0.2; ls *auto*"), "server.auto1.prof\n");
    expect_number(total("server.auto1.prof", "FD_LIVE"), 6);
    expect_contains(run_ok("profplug report server.auto1.prof"), "FD_LIVE passed 5");
}

Test(control, reset_forgets_what_came_before) {
    start_server("all,control", "");
    order("leak 4");
    order("allocate 4");
    order("compute 2");
    order("hold 1");
    ctl("reset");
    order("drop 1");
    order("shut 2");
    order("discard 2");
    order("leak 1");
    yajl_val report = report_of("server.prof");
    expect_text(text_at(report, "counters.FD_LIVE.total"), "1");
    expect_text(text_at(report, "counters.FD_LIVE.peak"), "1");
    expect_number(number_at(report, "counters.MEM_LIVE.peak"), 0);
    expect_number(number_at(report, "counters.MEM_LIVE.total"), 0);
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), 0);
    expect_number(number_at(report, "counters.CALL_COUNT.total"), 6);
    expect_between(number_at(report, "counters.PERF_TICKS.total"), 0, 2);
    expect_number(count_at(report, "problems[*]"), 0);
}

Test(control, a_child_that_is_forked_during_a_reset_still_counts) {
    build("program", "services/forking_reset.c", "-I$SOURCE/include");
    expect_number(number_at(record_ok("fd", "./program"), "counters.FD_USED.total"), 10);
}

Test(control, a_signal_handler_that_interrupts_a_command_is_recorded) {
    build("program", "services/signalled_commands.c", "-I$SOURCE/include");
    expect_outcome(record("fd", "./program"), ((struct outcome){0, "20\n", ""}));
    expect_number(number_at(report_of("rec"), "counters.FD_USED.total"), 20);
}

Test(control, commands_race_with_busy_threads_and_each_other) {
    start_server("paused", "");
    order("churn 3");
    run_ok("for c in 'start all,trace' reset 'dump d.prof' stop; do (for i in $(seq 15); do "
           "profplug ctl %d $c || touch failed; done) & done; wait; test ! -e failed",
           server.pid);
    ctl("start all");
    order("hold 1");
    ctl("dump d.prof");
    yajl_val report = report_of("d.prof");
    expect_number(count_at(report, "problems[*]"), 0);
    expect_number(number_at(report, "counters.FD_LIVE.total"), 0);
    expect_number(number_at(report, "counters.MEM_LIVE.total"), 0);
    expect_number(figure(ctl("status"), "FD_LIVE"), 0);
}

Test(control, status_adds_up_every_described_counter) {
    start_server("fd,control", "");
    order("churn 3");
    char *status = ctl("status");
    expect_number(figure(status, "THREAD_USED"), 3);
    expect_number(figure(status, "THREAD_LIVE"), 0);
}

Test(control, bad_commands_change_nothing) {
    start_server("fd,control", "");
    expect_contains(refusal("dance"), "no command \"dance\"");
    expect_contains(refusal("start mem,lokc"), "did you mean \"lock\"");
    expect_contains(refusal("start out=x"), "cannot move");
    expect_contains(refusal("set cpu:hz 0"), "from 1 to 10000");
    expect_contains(refusal("set cpu:hz -1"), "whole number");
    expect_contains(refusal("set cpu:hz"), "usage: set NAME VALUE");
    expect_contains(refusal("get colour"), "no property \"colour\"");
    expect_text(ctl("start"), "counting fd\n");
    expect_text(ctl("get cpu:hz"), "500\n");
    expect_text(ctl("set dump:every 1.5m"), "dump:every = 90\n");
}

Test(control, targets_that_cannot_answer) {
    start_server("off", "");
    expect_contains(refusal("status"), "is not recording");
    start_server("fd", "");
    expect_contains(refusal("status"), "without `control`");
    finish_job(&server);
    expect_contains(refusal("status"), "there is no process");

    start_server("paused", "");
    kill(server.pid, SIGSTOP);
    run_ok("while grep -q 'State:.[RS]' /proc/%d/task/*/status; do sleep 0.01; done", server.pid);
    expect_contains(refusal("start"), "is stopped");
    kill(server.pid, SIGCONT);
    expect_contains(ctl("status"), "nothing");
}

Test(control, another_user_can_neither_command_nor_read) {
    const char *as_another = "setpriv --reuid=65534 --regid=65534 --clear-groups";
    if (geteuid() != 0 || run("%s true", as_another).status != 0)
        cr_skip_test("only root can become another user");
    start_server("paused", "");
    run_ok("cp $BUILD/bin/profplug ."); /* the build may be out of that user's reach */
    const char *attempts[] = {formatted("ctl %d start", server.pid),
                              formatted("report %d", server.pid), "report server.prof"};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        struct outcome outcome = run("%s ./profplug %s", as_another, attempts[i]);
        expect_number(outcome.status, 2);
        expect_contains(outcome.err, "Permission denied");
    }
    expect_contains(ctl("status"), "nothing");
}
