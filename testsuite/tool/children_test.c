/* A server and its workers as one unit. */
#include "reading.h"

#include <signal.h>
#include <unistd.h>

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

static struct job start_master(const char *words, const char *first_line) {
    build("app", "tool/turnover.c", "");
    run_ok("mkdir -m 700 rec");
    struct job job = start_job("PROFPLUG=%s,quiet,out=rec/ ./app", words);
    send_input(&job, first_line);
    await_output(&job, "did");
    return job;
}

Test(children, a_worker_that_may_write_no_file_is_dumped_all_the_same) {
    if (geteuid() != 0 || run("setpriv --reuid 65534 true").status != 0)
        cr_skip_test("only root can become another user");
    struct job job = start_master("fd,lock,control", "7u\n");
    struct outcome outcome = run("profplug ctl --children %d dump --reason why", job.pid);
    if (strstr(outcome.err, "cannot look into"))
        cr_skip_test("root may not look into another user's process here");
    expect_number(outcome.status, 0);
    expect_text(outcome.err, "");
    yajl_val both = report_of("rec/*.dump1.prof");
    expect_text(text_at(both, "processes[*].state"), "snapshot;snapshot");
    expect_text(text_at(both, "processes[*].reason"), "why;why");
    expect_number(number_at(both, "counters.LOCK_COUNT.total"), 7);
    expect_number(number_at(both, "counters.FD_LIVE.total"), 1);
    run_ok("profplug ctl --children %d dump", job.pid);
    expect_text(run_ok("stat -c %%a rec/*.dump2.prof"), "600\n600\n");

    long worker = (long)number_at(both, "processes[parent_pid=%d].pid", job.pid);
    run_ok("echo mine >rec/notes && profplug ctl %ld dump rec/named", worker);
    expect_number(number_at(report_of("rec/named"), "counters.LOCK_COUNT.total"), 7);
    expect_contains(run("profplug ctl %ld dump rec/notes", worker).err, "is not a snapshot");
    expect_text(read_file("rec/notes"), "mine\n");
    expect_number(finish_job(&job).status, 0);
}

/* The first worker's 1,000 locks leave the total, and must not hide the second's 10. */
Test(children, top_follows_workers_that_come_and_go) {
    struct job job = start_master("fd,lock", "1000\n");
    struct job top = start_job("profplug top --children -n 2 -i 500ms %d", job.pid);
    await_output(&top, "Locks: 1,000 taken");
    kill(top.pid, SIGSTOP);
    send_input(&job, "10\n");
    await_output(&job, "did 10\n");
    kill(top.pid, SIGCONT);
    char *screens = finish_job(&top).out;
    if (occurrences(screens, "Locks: 1,000 taken") == 2)
        cr_skip_test("the second screen came before the workers could change");
    expect_contains(screens, "Locks: 10 taken, +");
    expect_number(occurrences(screens, "Descriptors: 1 now"), 2);
    expect_number(finish_job(&job).status, 0);
}

Test(children, summed_peaks_say_that_they_are) {
    struct job job = start_server("fd,mem");
    expect_number(finish_job(&job).status, 0);
    const char *note = "need not have come at once";
    const char *views[] = {"report -c MEM_PEAK rec", "report -c FD_LIVE rec", "diff rec rec",
                           "check --limit FD_LIVE.peak=6 rec", "check --limit MEM_PEAK=1 rec"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        expect_contains(run("COLUMNS=400 profplug %s", views[i]).out, note);
    yajl_val all = report_of("rec");
    expect_text(text_at(all, "counters.FD_LIVE.peaks_summed"), "true");
    expect_text(text_at(all, "counters.MEM_PEAK.peaks_summed"), "true");
    expect_number(count_at(all, "processes[*].counters.FD_LIVE.peaks_summed"), 0);
    expect_lacks(run_ok("COLUMNS=400 profplug report -c MEM_PEAK --process %d rec", job.pid), note);
}
