/* `stacks` and `check` on core files. */
#include "reading.h"

#include <signal.h>
#include <unistd.h>

#ifdef __x86_64__

static struct job start_scenario(const char *name, const char *flags, const char *awaited) {
    build_plain("app", "tool/unprepared.c", formatted("-g -rdynamic %s", flags));
    struct job job = start_job("sh -c 'ulimit -c unlimited; exec ./app %s'", name);
    for (int tries = 0; tries < 500; tries++, usleep(20000)) {
        struct outcome outcome = run("profplug stacks %d", job.pid);
        if (strstr(outcome.out, awaited))
            break;
        if (strstr(outcome.err, "right to trace"))
            cr_skip_test("this system lets only a parent look into a process");
    }
    return job;
}

/* Leaves the file `dump`. */
static void abort_job(const struct job *job) {
    signal_job(job, SIGABRT);
    if (run("mv core* dump").status != 0)
        cr_skip_test("this system writes no core file in the current folder");
}

static void dump_with_gdb(const struct job *job) {
    if (run("gdb -batch -nx -readnever -p %d -ex 'gcore dump' && test -s dump", job->pid).status)
        cr_skip_test("GDB is missing, or may not attach");
}

static char *line_of(const char *function, const char *marker) {
    return formatted("in %s  unprepared.c:%ld", function,
                     (long)line_in_program("tool/unprepared.c", marker));
}

static void expect_crossed_locks(pid_t pid) {
    char *text = run_ok("profplug stacks dump");
    expect_contains(text, "[deadlock]");
    expect_contains(text, formatted("waits for accounts[0], held by thread %d, %s", pid,
                                    line_of("refund", "the second of refund")));
    expect_contains(text, line_of("crossed", "the second of crossed"));
    expect_lacks(text, "[gap]");
    expect_number(run("profplug check dump").status, 1);
}

Test(core, the_kernels_shows_what_the_running_process_did) {
    struct job job = start_scenario("crossed", "", "[deadlock]");
    yajl_val alive = parse_json(run_ok("profplug stacks --json %d", job.pid));
    abort_job(&job);
    expect_crossed_locks(job.pid);
    expect_contains(run_ok("profplug stacks dump"), formatted("SIGABRT in thread %d", job.pid));
    yajl_val dead = parse_json(run_ok("profplug stacks --json dump"));
    for (int i = 0; i < 2; i++) {
        char *stack =
            formatted("threads[tid=%s].frames[*].line", text_at(alive, "threads[%d].tid", i));
        expect_text(text_at(dead, "%s", stack), text_at(alive, "%s", stack));
    }
}

/* Without optimisation, frames are found through a register that only a core file has. */
Test(core, gdbs_has_whole_stacks_of_unoptimised_code) {
    struct job job = start_scenario("crossed", "-O0 -no-pie", "[deadlock]");
    dump_with_gdb(&job);
    expect_crossed_locks(job.pid);
}

Test(core, an_orphaned_lock_is_found) {
    struct job job = start_scenario("orphaned", "", "[orphaned_lock]");
    abort_job(&job);
    expect_contains(run("profplug check dump").out, "accounts[0] will never be free");
}

Test(core, an_idle_process_passes) {
    struct job job = start_scenario("idle", "", "condition work_ready");
    abort_job(&job);
    expect_contains(run_ok("profplug stacks dump"), "waits for condition work_ready");
    expect_contains(run_ok("profplug check dump"), "no errors");
    expect_contains(run("profplug report dump").err, "only `stacks` and `check`");
}

static void expect_no_names_after_a_rebuild(const char *flags) {
    struct job job = start_scenario("crossed", flags, "[deadlock]");
    abort_job(&job);
    expect_crossed_locks(job.pid);
    build_plain("app", "tool/unprepared.c", formatted("-g -rdynamic -Drefund=impost %s", flags));
    char *text = run_ok("COLUMNS=400 profplug stacks dump");
    expect_contains(text, "/app has changed");
    expect_contains(text, "deadlock of 2 threads: the mutex at 0x");
    expect_contains(text, "app+0x");
    expect_lacks(text, "impost");
    expect_lacks(text, "accounts");
}

Test(core, a_changed_binary_gives_no_names) {
    expect_no_names_after_a_rebuild("-Wl,--build-id");
}

Test(core, nor_does_one_with_no_build_id) {
    expect_no_names_after_a_rebuild("-Wl,--build-id=none");
}

Test(core, a_truncated_one_is_refused) {
    struct job job = start_scenario("crossed", "", "[deadlock]");
    abort_job(&job);
    const char *lengths[] = {"20", "100", "3000", "300000", "-1"};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct outcome outcome = run("head -c %s dump >cut && profplug stacks cut", lengths[i]);
        expect_number(outcome.status, 2);
        expect_contains(outcome.err, "cut: truncated: the core file has only");
    }
}

#endif
