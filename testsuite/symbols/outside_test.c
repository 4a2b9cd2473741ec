/* The stacks of blocked threads, read from another process. */
#include "binaries.h"

#include "reader/blocked.h"
#include "symbols/outside.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t thread_of(const struct job *job, const char *role) {
    char *output = await_output(job, formatted("%s=", role));
    return (pid_t)strtol(strstr(output, role) + strlen(role) + 1, NULL, 10);
}

static bool unwind(pid_t pid, pid_t tid, struct list *frames) {
    struct blocked_call call = read_blocked_call(pid, tid);
    return call.is_known &&
           unwind_blocked_thread(pid, tid, (struct stopping_point){call.sp, call.pc, true},
                                 frames) &&
           has_stayed_blocked(pid, tid, &call);
}

/* Waits until the thread is blocked under the function `innermost`. */
static char *stack_of(const struct job *job, pid_t tid, const char *innermost) {
    if (access("/proc/self/syscall", R_OK) != 0)
        cr_skip_test("this kernel does not show a thread's system call");
    char *text = "";
    for (int tries = 0; tries < 3000 && !strstr(text, innermost); tries++, usleep(10000)) {
        struct list frames = {0};
        text = "";
        if (!unwind(job->pid, tid, &frames))
            continue;
        LIST_EACH (const struct outside_frame, frame, &frames) {
            char *name = frame->kind == OUTSIDE_GAP ? "[gap]"
                         : frame->kind == OUTSIDE_SIGNAL
                             ? "[signal]"
                             : frames_text(symbols_open(&frame->object), frame->address);
            text = formatted("%s%.*s;", text, (int)strcspn(name, ":"), name);
        }
    }
    return text;
}

static void expect_start(const char *text, const char *start) {
    expect_text(formatted("%.*s", (int)strlen(start), text), start);
}

static void expect_whole_stacks(const char *command, bool deletes_it) {
    compile("app", "blocked.c", formatted("%s -O2 -fomit-frame-pointer", command));
    struct job job = start_job("./app");
    pid_t poller = thread_of(&job, "poller"), signalled = thread_of(&job, "signalled");
    if (deletes_it)
        run_ok("rm app");
    expect_start(stack_of(&job, job.pid, "await_input"), "main;await_input;read;");
    expect_start(stack_of(&job, poller, "epoll_wait"), "poller;await_events;epoll_wait;");
    char *stack = stack_of(&job, signalled, "on_signal");
    expect_start(stack, "signalled;raise;");
    expect_contains(stack, ";[signal];on_signal;pause;");
    expect_number(finish_job(&job).status, 0);
}

Test(outside, stacks_start_at_main_or_the_threads_routine) {
    expect_whole_stacks("$CC", false);
}

Test(outside, a_static_program) {
    expect_whole_stacks("$CC -static", false);
}

Test(outside, a_deleted_program_by_clang) {
    expect_whole_stacks("clang -Wl,--build-id", true);
}

Test(outside, code_without_tables_ends_in_a_gap_though_it_has_frame_pointers) {
    compile("app", "blocked.c", "$CC -O0 -fno-asynchronous-unwind-tables -fno-unwind-tables");
    struct job job = start_job("./app");
    expect_start(stack_of(&job, thread_of(&job, "signalled"), "pause"), "[gap];on_signal;pause;");
}

Test(outside, a_running_thread_gives_nothing) {
    compile("app", "blocked.c", "$CC -O2");
    struct job job = start_job("./app spin");
    pid_t spinner = thread_of(&job, "spinner");
    run_ok("until [ $(cut -d' ' -f14 /proc/%d/task/%d/stat) -gt 1 ]; do sleep 0.01; done", job.pid,
           spinner);
    struct list frames = {0};
    cr_expect_not(unwind(job.pid, spinner, &frames));
    expect_number(frames.count, 0);
}
