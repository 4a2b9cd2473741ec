/* `profplug attach`, on programs that nobody prepared. */
#include "reading.h"

#include <signal.h>
#include <stdlib.h>

static struct job start_target_by(const char *command) {
    struct job job = start_job("%s", command);
    await_output(&job, ".");
    const char *refusal = run("profplug check %d", job.pid).err;
    if (strstr(refusal, "right to trace") || strcmp(run_ok("uname -m"), "x86_64\n") != 0)
        cr_skip_test("this system does not let the command trace the program");
    return job;
}

static struct job start_target(const char *scenario) {
    return start_target_by(formatted("./app %s", scenario));
}

static void finish_target(const struct job *job) {
    struct outcome outcome = finish_job(job);
    expect_number(outcome.status, 0);
    expect_text(outcome.err, "");
    run_ok("! ls /tmp/profplug.*.attached-%d.prof", job->pid);
}

/* Has the server open two sessions while `attach` records. */
static struct outcome attach_during_two_sessions(const struct job *server, int pid,
                                                 const char *words, const char *dots) {
    struct job attach =
        start_job("sh -c 'exec profplug attach --words %s -o app.prof %d 2>&1'", words, pid);
    await_output(&attach, "Ctrl-C");
    send_input(server, "xx");
    await_output(server, dots);
    return signal_job(&attach, SIGINT);
}

Test(attach, a_waiting_server_is_recorded_by_path_and_sees_no_eintr) {
    build_plain("app", "tool/attached.c", "-g -rdynamic -fno-optimize-sibling-calls");
    struct job server = start_target("serves");
    struct outcome outcome = attach_during_two_sessions(&server, server.pid, "on", "...");
    expect_number(outcome.status, 0);
    expect_contains(outcome.out, "open_session");
    expect_contains(outcome.out, "1 more from before counting started: 1 × epoll");
    expect_number(folded_total(folded("app.prof", "FD_LIVE"), "*serves*"), 2);
    /* The descriptor and the lock from before were given up meanwhile. */
    expect_number(count_at(report_of("app.prof"), "problems[*]"), 0);
    expect_contains(run_ok("profplug ctl %d status", server.pid), "nothing");

    attach_during_two_sessions(&server, server.pid, "fd", ".....");
    expect_number(number_at(report_of("app.prof"), "counters.FD_USED.total"), 2);
    /* A word of an earlier attach must not show a zero. */
    attach_during_two_sessions(&server, server.pid, "lock", ".......");
    expect_number(count_at(report_of("app.prof"), "counters.FD_USED"), 0);
    finish_target(&server);
}

Test(attach, a_title_for_ps_is_not_taken_for_the_programs_name) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    struct job server = start_target_by("bash -c 'exec -a \"app: master process\" ./app serves'");
    attach_during_two_sessions(&server, server.pid, "fd", "...");
    expect_text(text_at(report_of("app.prof"), "processes[0].program"), "app");
    finish_target(&server);
}

Test(attach, a_program_that_was_started_through_proc_is_named_after_its_file) {
    static const char *const commands[] = {
        "./app restarts",
        "sh -c 'exec 7<app && rm app && exec /dev/fd/7 serves'",
    };
    build_plain("app", "tool/attached.c", "-rdynamic");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct job server = start_target_by(commands[i]);
        attach_during_two_sessions(&server, server.pid, "fd", "...");
        expect_text(text_at(report_of("app.prof"), "processes[0].program"), "app");
        finish_target(&server);
    }
}

Test(attach, code_built_with_the_plugin_gets_probes) {
    build("app", "tool/attached.c", "-rdynamic");
    struct job server = start_target("serves");
    attach_during_two_sessions(&server, server.pid, "calls", "...");
    expect_number(folded_total(folded("app.prof", "CALL_COUNT"), "*open_session"), 2);
    finish_target(&server);
}

Test(attach, a_declared_lock_that_was_already_held_may_be_unlocked) {
    build("app", "tool/attached.c",
          "-rdynamic -fplugin-arg-profplug-track=$PROGRAMS/track/declared.track");
    struct job server = start_target("keeps_gate");
    attach_during_two_sessions(&server, server.pid, "lock", "...");
    yajl_val report = report_of("app.prof");
    expect_number(number_at(report, "locks[type=declared lock].locked"), 4);
    expect_number(count_at(report, "problems[*]"), 0);
    finish_target(&server);
}

Test(attach, the_borrowed_thread_may_end) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    struct job server = start_target("hands_over");
    expect_number(attach_during_two_sessions(&server, server.pid, "fd", "...").status, 0);
    expect_number(folded_total(folded("app.prof", "FD_LIVE"), "outlive*"), 1);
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

Test(attach, two_at_once_do_not_take_each_other_for_debuggers) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    for (int round = 0; round < 3; round++) {
        struct job target = start_target("allocates");
        expect_lacks(run("for i in 1 2 3; do profplug attach --for 10ms -o $i.prof %d & done; wait",
                         target.pid)
                         .err,
                     "traced");
        expect_number(finish_job(&target).status, 0);
        run_ok("rm -f /tmp/profplug.*.attached-%d.*", target.pid);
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

/* Starts the server as pid 1 of a root that has only libc, and what SETUP adds. */
static struct job start_in_container(const char *setup) {
    build_plain("app", "tool/attached.c", "-g -rdynamic -fno-optimize-sibling-calls");
    struct job outside = start_target("serves");
    finish_target(&outside);
    if (run("unshare -rmpf --mount-proc true").status != 0)
        cr_skip_test("this system does not allow namespaces");
    run_ok("mkdir -p root/proc root/old root/dev; touch root/dev/null; cp app root; "
           "cp --parents $(ldd app | grep -o '/[^ ]*') root");
    struct job job = start_job(
        "unshare -rmpf --kill-child sh -ec 'mount --bind root root; cd root; "
        "mount -t proc proc proc; %s; PATH=$PATH:/sbin pivot_root . old; exec /app serves'",
        setup);
    await_output(&job, ".");
    return job;
}

static int pid_inside(const struct job *container) {
    return (int)strtol(run_ok("cat /proc/%d/task/*/children", container->pid), NULL, 10);
}

static void expect_to_record_in_container(const char *setup) {
    struct job container = start_in_container(setup);
    expect_contains(attach_during_two_sessions(&container, pid_inside(&container), "fd", "...").out,
                    "attached.c:");
    expect_number(folded_total(folded("app.prof", "FD_LIVE"), "*serves;open_session*"), 2);
    expect_number(number_at(report_of("app.prof"), "processes[*].pid"), 1);
    finish_target(&container);
    expect_text(run_ok("find root -name '*profplug*'"), "");
}

Test(attach, a_container_that_lacks_the_runtime_gets_a_copy) {
    expect_to_record_in_container("mkdir tmp");
}

Test(attach, a_container_needs_no_tmp) {
    expect_to_record_in_container("mkdir dev/shm");
}

#define NOEXEC_TMP "mkdir tmp; mount -t tmpfs -o noexec none tmp"

Test(attach, the_copy_avoids_a_noexec_folder) {
    expect_to_record_in_container(NOEXEC_TMP "; mkdir -p var/tmp");
}

Test(attach, a_container_with_no_place_for_the_copy_is_told_why_and_left_alone) {
    struct job container = start_in_container(NOEXEC_TMP);
    expect_contains(run("profplug attach %d", pid_inside(&container)).err,
                    "neither read-only nor noexec");
    finish_target(&container);
}

Test(attach, what_a_failed_dlopen_left_of_the_runtime_is_never_called) {
    build_plain("app", "tool/attached.c", "-rdynamic");
    run_ok("cp \"$(profplug run --words fd --quiet printenv PROFPLUG_RUNTIME)\" runtime.so");
    struct job job = start_target("maps_runtime");
    expect_contains(run_ok("profplug attach --words fd --for 1ms %d", job.pid), "recorded fd");
    finish_target(&job);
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
