/* A server and its workers as one unit. */
#include "reading.h"

static struct job start_server(const char *words) {
    build("app", "tool/workers.c", "");
    run_ok("mkdir rec");
    struct job job = start_job("PROFPLUG=%s,quiet,out=rec/ ./app", words);
    await_output(&job, "....");
    return job;
}

Test(children, a_pid_stands_for_every_descendant) {
    struct job job = start_server("fd");
    expect_number(number_at(report_of(formatted("%d", job.pid)), "counters.FD_LIVE.total"), 5);
    yajl_val all = report_of(formatted("--children %d", job.pid));
    expect_number(count_at(all, "processes[*]"), 4);
    expect_number(number_at(all, "counters.FD_LIVE.total"), 20);
    expect_number(occurrences(run_ok("profplug stacks --children %d", job.pid), "running for"), 4);
    expect_contains(run("profplug check --children %d", job.pid).out, "in 4 processes");

    char *screen = run_ok("profplug top --children -n 1 %d", job.pid);
    expect_contains(screen, "and 3 other processes");
    expect_contains(screen, "20 now, at most 5 at once in one process");
    expect_number(finish_job(&job).status, 0);
}

Test(children, ctl_commands_each) {
    struct job job = start_server("fd,control");
    expect_number(
        occurrences(run_ok("profplug ctl --children %d start cpu", job.pid), ": counting fd,cpu\n"),
        4);
    run_ok("profplug ctl --children %d dump", job.pid);
    expect_text(run_ok("ls rec | grep -c dump"), "4\n");
    expect_contains(run("profplug ctl --children %d dump one.prof", job.pid).err, "name no file");
    expect_number(finish_job(&job).status, 0);
}

Test(children, a_launcher_that_is_not_recording_is_left_out_and_named) {
    build("app", "tool/workers.c", "");
    struct job job = start_job("sh -c 'PROFPLUG=fd,quiet ./app; true'");
    await_output(&job, "....");
    struct outcome outcome = run("profplug report --children %d", job.pid);
    expect_contains(outcome.out, "4 processes of app");
    expect_contains(outcome.err, formatted("process %d is not recording", job.pid));
    expect_number(finish_job(&job).status, 0);
}
