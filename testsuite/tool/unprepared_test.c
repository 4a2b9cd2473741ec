/* `stacks` and `check` on a process that has no runtime in it. */
#include "reading.h"

#include <unistd.h>

static struct job start_scenario(const char *name) {
    if (access("/proc/self/syscall", R_OK) != 0)
        cr_skip_test("this kernel does not show a thread's system call");
    build_plain("app", "tool/unprepared.c", "-g -rdynamic");
    return start_job("./app %s", name);
}

/* Gives the threads time to reach their waits. */
static struct outcome await_in(const char *command, const struct job *job, const char *text) {
    struct outcome outcome = run("profplug %s %d", command, job->pid);
    for (int tries = 0; tries < 300 && !strstr(outcome.out, text); tries++, usleep(20000)) {
        if (strstr(outcome.err, "right to trace"))
            cr_skip_test("this system lets only a parent look into a process");
        outcome = run("profplug %s %d", command, job->pid);
    }
    expect_contains(outcome.out, text);
    return outcome;
}

static char *error_line(const char *marker) {
    return formatted("unprepared.c:%ld: note: thread",
                     (long)line_in_program("tool/unprepared.c", marker));
}

Test(unprepared, a_deadlock_has_both_lines_and_both_locks) {
    struct job job = start_scenario("crossed");
    struct outcome outcome = await_in("check", &job, "[deadlock]");
    expect_number(outcome.status, 1);
    expect_contains(outcome.out, error_line("the second of refund"));
    expect_contains(outcome.out, error_line("the second of crossed"));
    expect_contains(outcome.out, "holds accounts[0] and waits for accounts[1]");
    expect_contains(run_ok("profplug stacks %d", job.pid),
                    formatted("waits for accounts[0], held by thread %d", job.pid));
    expect_between(occurrences(run_ok("profplug stacks --stdlib %d", job.pid), "\n") -
                       occurrences(run_ok("profplug stacks %d", job.pid), "\n"),
                   2, 20);
}

Test(unprepared, a_deadlock_may_go_through_a_join_and_an_rwlock) {
    struct job job = start_scenario("joined");
    expect_contains(await_in("check", &job, "[deadlock]").out, "waits for index_lock: look_up");
}

Test(unprepared, a_lock_whose_holder_has_ended_is_orphaned) {
    struct job job = start_scenario("orphaned");
    expect_contains(await_in("check", &job, "[orphaned_lock]").out,
                    "accounts[0] will never be free");
}

Test(unprepared, threads_that_all_wait_for_each_other_are_stuck) {
    struct job job = start_scenario("forgotten");
    expect_contains(await_in("check", &job, "[stuck]").out, "condition work_ready: await_work");
}

Test(unprepared, an_idle_process_passes_and_is_not_disturbed) {
    struct job job = start_scenario("idle");
    await_in("stacks", &job, "condition work_ready");
    await_in("stacks", &job, "is blocked in io: read");
    expect_contains(run_ok("profplug check %d", job.pid), "no errors");
    expect_outcome(finish_job(&job), SILENT_SUCCESS);
}

/* It wakes every millisecond, which is mostly sooner than a first walk of its stack can end. */
Test(unprepared, an_event_loop_with_a_timer_shows_its_stack) {
    struct job job = start_scenario("ticking");
    await_in("stacks", &job,
             formatted("unprepared.c:%ld",
                       (long)line_in_program("tool/unprepared.c", "the event loop")));
    const char *readings = run_ok("for i in $(seq 30); do profplug stacks %d; done", job.pid);
    expect_between(occurrences(readings, "could not be read"), 0, 8);
}
