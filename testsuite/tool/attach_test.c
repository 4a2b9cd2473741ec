/* `profplug attach`, on programs that nobody prepared. */
#include "reading.h"

#include <signal.h>

static struct job start_target(const char *scenario) {
    struct job job = start_job("./app %s", scenario);
    await_output(&job, ".");
    const char *refusal = run("profplug check %d", job.pid).err;
    if (strstr(refusal, "right to trace") || strcmp(run_ok("uname -m"), "x86_64\n") != 0)
        cr_skip_test("this system does not let the command trace the program");
    return job;
}

static void finish_target(const struct job *job) {
    struct outcome outcome = finish_job(job);
    expect_number(outcome.status, 0);
    expect_text(outcome.err, "");
    run_ok("! ls /tmp/profplug.*.attached-%d.prof", job->pid);
}

/* Has the server open two sessions while `attach` records. */
static struct outcome attach_during_two_sessions(const struct job *server, const char *words,
                                                 const char *dots) {
    struct job attach = start_job("sh -c 'exec profplug attach --words %s -o app.prof %d 2>&1'",
                                  words, server->pid);
    await_output(&attach, "Ctrl-C");
    send_input(server, "xx");
    await_output(server, dots);
    return signal_job(&attach, SIGINT);
}

Test(attach, a_waiting_server_is_recorded_by_path_and_sees_no_eintr) {
    build_plain("app", "tool/attached.c", "-g -rdynamic -fno-optimize-sibling-calls");
    struct job server = start_target("serves");
    struct outcome outcome = attach_during_two_sessions(&server, "on", "...");
    expect_number(outcome.status, 0);
    expect_contains(outcome.out, "open_session");
    expect_contains(outcome.out, "1 more from before counting started: 1 × epoll");
    expect_number(folded_total(folded("app.prof", "FD_LIVE"), "*serves*"), 2);
    /* The descriptor and the lock from before were given up meanwhile. */
    expect_number(count_at(report_of("app.prof"), "problems[*]"), 0);
    expect_contains(run_ok("profplug ctl %d status", server.pid), "nothing");

    attach_during_two_sessions(&server, "fd", ".....");
    expect_number(number_at(report_of("app.prof"), "counters.FD_USED.total"), 2);
    finish_target(&server);
}

Test(attach, code_built_with_the_plugin_gets_probes) {
    build("app", "tool/attached.c", "-rdynamic");
    struct job server = start_target("serves");
    attach_during_two_sessions(&server, "calls", "...");
    expect_number(folded_total(folded("app.prof", "CALL_COUNT"), "*open_session"), 2);
    finish_target(&server);
}

Test(attach, children_that_come_and_go_are_taken_and_leave_no_files) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    struct job server = start_target("forks");
    struct job attach =
        start_job("sh -c 'exec profplug attach --children -o all %d 2>&1'", server.pid);
    await_output(&attach, "Ctrl-C");
    send_input(&server, "xx");
    await_output(&server, "...");
    expect_number(signal_job(&attach, SIGINT).status, 0);
    yajl_val report = report_of("all");
    expect_number(count_at(report, "processes[*]"), 3);
    expect_number(number_at(report, "counters.FD_USED.total"), 2);
    send_input(&server, "x");
    finish_target(&server);
}

Test(attach, a_running_thread_keeps_its_registers_and_its_heap) {
    build_plain("app", "tool/attached.c", "-rdynamic -march=native");
    static const char *const scenarios[] = {"computes", "allocates"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct job job = start_target(scenarios[i]);
        expect_contains(run_ok("profplug attach --words cpu,mem --for 200ms %d", job.pid),
                        "recorded cpu,mem");
        finish_target(&job);
    }
}

Test(attach, waits_end_as_they_would_have_and_small_stacks_are_left_alone) {
    build_plain("app", "tool/attached.c", "-rdynamic -DRAISES_ALARMS");
    static const char *const scenarios[] = {"waits_for_alarms", "receives_whole_message",
                                            "waits_in_coroutine"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct job job = start_target(scenarios[i]);
        run_ok("profplug attach --words fd --for 1ms %d", job.pid);
        finish_target(&job);
    }
}

Test(attach, a_process_that_cannot_be_reached_is_told_why_and_left_alone) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    struct job job = start_target("serves");
    run_ok("kill -STOP %d; until grep -q 'State:.T' /proc/%d/status; do :; done", job.pid, job.pid);
    expect_contains(run("profplug attach %d", job.pid).err, "is stopped; `kill -CONT");
    expect_number(signal_job(&job, SIGKILL).status, 128 + SIGKILL);

    write_file("static.c", "#include <unistd.h>\nint main(void) { char c; "
                           "return write(1, \".\", 1) + read(0, &c, 1) != 1; }\n");
    run_ok("$CC -static static.c -o app");
    job = start_target("");
    expect_contains(run("profplug attach %d", job.pid).err, "is statically linked");
    finish_target(&job);
}
