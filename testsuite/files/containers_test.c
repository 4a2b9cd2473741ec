/* Every command gives the same answers about a running process, whatever lies between the two. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define WORDS "PROFPLUG=fd,lock,trace:nocalls,control,quiet,out=rec/idle.prof"
#define OWN_FOLDER "mount -t tmpfs none rec"
#define OVERLAY "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none rec"
#define OTHER_TIME "unshare -rfT --monotonic 1000000 --boottime 2000000"

static struct job idle;
static int idle_pid; /* as it is seen from here */
static int64_t began_ns;

static int64_t read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void build_idle(void) {
    build("idle", "files/idle.c", "");
    run_ok("mkdir rec lower upper work");
}

TestSuite(containers, .init = build_idle);

static void need(const char *command) {
    if (run("%s", command).status != 0)
        cr_skip_test("this system does not allow: %s", command);
}

/* Runs SETUP and then PROGRAM under CONTAINER. Returns the pid under which it is seen here. */
static int start_idle(const char *container, const char *setup, const char *program) {
    need(formatted("%s sh -c '%s'", container, setup));
    began_ns = read_ns(CLOCK_REALTIME);
    idle = start_job("%s sh -ec '%s; exec env " WORDS " %s'", container, setup, program);
    idle_pid = (int)strtol(await_output(&idle, "ready"), NULL, 10);
    return idle_pid;
}

static yajl_val expect_running(const char *command) {
    int64_t before_ns = read_ns(CLOCK_REALTIME);
    yajl_val report = parse_json(run_ok("%s", command));
    expect_text(text_at(report, "processes[*].state"), "running");
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;leak");
    int64_t end_ns = number_at(report, "processes[*].started_ns") +
                     number_at(report, "processes[*].duration_ns");
    int64_t rate_error_ns = (before_ns - began_ns) / 200;
    expect_between(end_ns, before_ns - rate_error_ns, read_ns(CLOCK_REALTIME) + rate_error_ns);
    return report;
}

/* VIEWER is what the commands are run under. */
static void expect_every_command_to_work(const char *viewer, int pid) {
    const char *profplug = formatted("%s profplug", viewer);
    yajl_val report = expect_running(formatted("%s report --json %d", profplug, pid));
    expect_contains(text_at(report, "descriptors[*].target"), "@");
    expect_number(count_at(report, "missing[kind=unchecked]"), 0);
    expect_number(count_at(report, "missing[kind=*unseen]"), 0);

    yajl_val stacks = parse_json(run_ok("%s stacks --json %d", profplug, pid));
    expect_contains(text_at(stacks, "threads[source=unwound].stack[*]"), "await_end;read");
    expect_number(occurrences(run_ok("%s top -n 2 -i 10ms %d", profplug, pid), "): running"), 2);
    expect_contains(run_ok("%s events %d", profplug, pid), "slow_lock");
    expect_contains(run_ok("%s export --format folded --counter FD_LIVE %d", profplug, pid),
                    "main;leak 1");
    run_ok("%s check %d && %s diff %d %d", profplug, pid, profplug, pid, pid);
    expect_contains(run("%s names %d", profplug, pid).err, "is still writing it");

    expect_contains(run_ok("%s ctl %d status", profplug, pid), "fd,lock");
    expect_lacks(run("%s ctl %d dump rec/now.prof", profplug, pid).err, "cannot");
    yajl_val snapshot = report_of(formatted("/proc/%d/task/*/cwd/rec/now.prof", idle_pid));
    expect_text(text_at(snapshot, "descriptors[*].stack[*]"), "main;leak");
}

static void try_container(const char *container, const char *setup) {
    expect_every_command_to_work("", start_idle(container, setup, "./idle"));
    expect_number(finish_job(&idle).status, 0);
}

Test(containers, a_pid_namespace) {
    int pid = start_idle("unshare -rpf --kill-child", ":", "./idle");
    expect_every_command_to_work("", pid);
    yajl_val by_file = expect_running("profplug report --json rec/idle.prof");
    expect_number(number_at(by_file, "processes[*].pid"), 1);
    expect_number(count_at(by_file, "missing[kind=unchecked]"), 0);
    /* There the numbers of /proc are not the command's own. */
    expect_every_command_to_work(formatted("nsenter -t %d -U -p --preserve-credentials", pid), 1);
}

Test(containers, a_mount_namespace) {
    try_container("unshare -rm", OWN_FOLDER);
}

Test(containers, overlayfs) {
    try_container("unshare -rm", OVERLAY);
}

Test(containers, user_host_and_network_namespaces) {
    try_container("unshare -run", ":");
}

Test(containers, a_time_namespace) {
    try_container(OTHER_TIME " --kill-child", ":");
}

Test(containers, all_namespaces_at_once) {
    try_container(OTHER_TIME " -pmunC --kill-child", OVERLAY);
}

Test(containers, a_process_whose_first_thread_has_ended) {
    int pid = start_idle("env", ":", "./idle alone");
    run_ok("until grep -q zombie /proc/%d/status; do sleep 0.01; done", pid);
    expect_every_command_to_work("", pid);
    expect_running("profplug report --json rec/idle.prof");
}

Test(containers, a_file_on_overlayfs_is_running_until_its_process_is_killed) {
    int pid = start_idle("unshare -rm", OVERLAY, "./idle");
    struct job keeper =
        start_job("nsenter -t %d -U -m --preserve-credentials sh -c 'echo ready; exec cat'", pid);
    await_output(&keeper, "ready");
    const char *file = formatted("/proc/%d/root$SCRATCH/rec/idle.prof", keeper.pid);
    expect_running(formatted("profplug report --json %s", file));

    /* From a pid namespace of its own there is no telling, and the file must not be cut. */
    const char *blind = formatted("nsenter -t %d -U -m --preserve-credentials "
                                  "unshare -pf --mount-proc env -C $SCRATCH profplug",
                                  keeper.pid);
    if (run("%s --version", blind).status == 0) {
        expect_contains(run_ok("%s report rec/idle.prof", blind), "may still be running");
        expect_contains(run("%s names rec/idle.prof", blind).err, "may still be writing it");
        run_ok("cp %s %s.copy && %s names rec/idle.prof.copy", file, file, blind);
    }

    signal_job(&idle, SIGKILL);
    expect_text(text_at(report_of(file), "processes[*].state"), "killed");
    run_ok("profplug names %s", file);
}

Test(containers, top_sees_the_end_of_a_process_with_its_own_folders) {
    int pid = start_idle("unshare -rm", OWN_FOLDER, "./idle");
    struct job top = start_job("profplug top -i 10ms %d", pid);
    await_output(&top, "running");
    finish_job(&idle);
    struct outcome outcome = finish_job(&top);
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "has ended");
}

Test(containers, times_do_not_depend_on_when_or_where_they_are_read) {
    static const char *const clocks[] = {WORDS " ./idle", WORDS ",clock:monotonic ./idle"};
    static const char *const readers[] = {"", OTHER_TIME, "unshare -rpf", ""};
    need(OTHER_TIME " true");
    for (size_t i = 0; i < 2 * COUNT_OF(clocks); i++) {
        start_idle(i < COUNT_OF(clocks) ? "env" : "unshare -rfT --monotonic=-1 --kill-child", ":",
                   clocks[i % COUNT_OF(clocks)]);
        int64_t held_ns = number_at(report_of("rec"), "counters.LOCK_HOLD.total");
        expect_between(held_ns, 49900000, read_ns(CLOCK_REALTIME) - began_ns);
        for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
            yajl_val report =
                expect_running(formatted("%s profplug report --json rec", readers[reader]));
            expect_number(number_at(report, "counters.LOCK_HOLD.total"), held_ns);
        }
        finish_job(&idle);
        expect_number(number_at(report_of("rec"), "counters.LOCK_HOLD.total"), held_ns);
    }
}

/* Each client is process 1 of a namespace, so its pid is that of a living process everywhere. */
Test(containers, a_client_that_died_in_another_pid_namespace_frees_the_mailbox) {
    int pid = start_idle("env", ":", "./idle");
    need("unshare -pf true");
    kill(pid, SIGSTOP);
    expect_contains(run("unshare -pf profplug ctl %d status", pid).err, "is stopped");
    kill(pid, SIGCONT);
    expect_contains(run_ok("profplug ctl %d status", pid), "fd,lock");
}
