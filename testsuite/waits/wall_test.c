/* A loaded machine lengthens any wait, and adds `runnable`. So times are compared with what the
   kernel, strace or the program itself measured in the same run, or have only a lower bound. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MS = 1000000 };

static const char *const causes[] = {"running", "runnable", "lock",  "condition", "semaphore",
                                     "futex",   "join",     "child", "sleep",     "poll",
                                     "io",      "sync",     "other"};

static void build_program(void) {
    build("program", "waits/elapsed.c", "-rdynamic");
}

#define expect_near(got, wanted, slack) expect_between(got, (wanted) - (slack), (wanted) + (slack))

static void compare_with_kernel(yajl_val thread, yajl_val truth) {
    const char *name = text_at(truth, "name");
    int64_t lifetime = number_at(truth, "lifetime"), sum = 0;
    int64_t running = number_at(truth, "running"), runnable = number_at(truth, "runnable");
    int64_t slack = lifetime * 3 / 100;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        sum += number_at(thread, "wall_ns.%s", causes[i]);
    /* The thread may lose its processor after its own last reading. */
    int64_t late = sum > lifetime ? number_at(thread, "wall_ns.runnable") - runnable : 0;
    expect_near(sum - (late > 0 ? late : 0), lifetime, slack);
    expect_near(number_at(thread, "wall_ns.running"), running, slack);
    if (runnable < 0)
        return;
    expect_between(number_at(thread, "wall_ns.runnable"), runnable - 3 * slack, lifetime);
    if (strcmp(name, "running") != 0)
        expect_near(number_at(thread, "wall_ns.%s", strcmp(name, "turns") ? name : "sleep"),
                    lifetime - running - runnable, 3 * slack + 20 * MS);
}

Test(wall, each_thread_sums_to_its_lifetime_as_the_kernel_divides_it, .init = build_program) {
    struct outcome outcome = record("wall", "./program every_cause");
    cr_assert(outcome.status == 0, "%s", outcome.err);
    yajl_val truths = parse_json(formatted("{\"threads\": %s}", outcome.out));
    yajl_val report = report_of("rec");
    expect_number(count_at(truths, "threads[*]"), 8);
    for (int i = 0; i < 8; i++) {
        yajl_val truth = value_at(truths, "threads[%d]", i);
        compare_with_kernel(
            value_at(report, "processes[0].threads[name=%s]", text_at(truth, "name")), truth);
    }
    const char *paths = folded("rec", "WALL_TIME");
    expect_between(folded_total(paths, "play;in_lock;\\[lock: table_lock]"), 200 * MS, INT64_MAX);
    expect_between(folded_total(paths, "play;in_read;\\[io: read pipe]"), 200 * MS, INT64_MAX);
    expect_between(folded_total(paths, "play;in_stream;*\\[futex]"), 200 * MS, INT64_MAX);
}

static int64_t timed_by_strace(const char *call) {
    const char *seconds = run_ok("sed -nE 's/^%s\\(.*<([0-9.]+)>$/\\1/p' strace.txt", call);
    return (int64_t)(strtod(seconds, NULL) * 1e9);
}

/* The wrapper's time also holds strace's stops, and any wait for a processor is set apart. */
Test(wall, waits_are_as_long_as_strace_says, .init = build_program) {
    if (run("strace -o /dev/null true").status != 0)
        cr_skip_test("tracing is not allowed");
    run_ok("strace -T -o strace.txt -e trace=clock_nanosleep,epoll_wait,epoll_pwait,wait4 "
           "-E PROFPLUG=wall,quiet,out=%%p.prof ./program one_of_each_call");
    const char *parent = run_ok("ls -tr *.prof | sort -n | tr '\\n' ' '");
    yajl_val report = report_of(parent);
    yajl_val wall = NULL;
    for (int i = 0; i < 2; i++)
        if (number_at(report, "processes[%d].threads[0].wall_ns.child", i))
            wall = value_at(report, "processes[%d].threads[0].wall_ns", i);
    cr_assert(wall);
    int64_t slack = 30 * MS + number_at(wall, "runnable");
    expect_near(number_at(wall, "sleep"), timed_by_strace("clock_nanosleep"), slack);
    expect_near(number_at(wall, "poll"), timed_by_strace("epoll_p?wait"), slack);
    expect_near(number_at(wall, "child"), timed_by_strace("wait4"), slack);
}

Test(wall, it_interrupts_no_call, .init = build_program) {
    yajl_val report = record_ok("wall,cpu:hz=10000", "./program work_and_wait");
    expect_between(number_at(report, "thread_groups[0].times[cause=poll].count"), 40, 50);
}

/* A sleep that was counted both as ended and as still going on would add 500 ms. */
Test(wall, a_running_threads_time_does_not_outgrow_the_run, .init = build_program) {
    struct job job = start_job("PROFPLUG=wall,quiet,out=rec ./program staggered_sleeps");
    await_output(&job, "ready");
    yajl_val process = value_at(report_of("rec"), "processes[0]");
    expect_number(count_at(process, "threads[*]"), 101);
    for (int i = 0; i < 101; i++)
        expect_between(number_at(process, "threads[%d].wall_ns.sleep", i), 0,
                       number_at(process, "duration_ns") + 400 * MS);
    expect_number(finish_job(&job).status, 0);
}

Test(wall, the_first_thread_is_main_even_if_it_was_last_seen_in_an_exit_handler) {
    write_file("late.c", "#include <stdlib.h>\n#include <unistd.h>\n"
                         "static void linger(void) { usleep(20000); }\n"
                         "int main(void) { return atexit(linger); }\n");
    run_ok("$CC $PLUGIN late.c -o late");
    expect_text(text_at(record_ok("wall", "./late"), "thread_groups[*].start"), "main");
}

Test(wall, coroutines_that_yield_in_a_read_leave_no_wait_behind) {
    build_plain("libyielding.so", "waits/yielding_read.c", "-shared -fPIC");
    build("readers", "waits/readers.c", "-Wl,-rpath,'$ORIGIN' -L. -lyielding");
    expect_number(record("wall", "./readers").status, 128 + SIGKILL);
    const char *text = run_ok("profplug stacks rec");
    expect_contains(text, "last seen");
    expect_lacks(text, "is blocked");
}

Test(wall, an_inline_futex_is_found_with_its_path) {
    build("openmp", "waits/openmp.c", "-fopenmp");
    record_ok("wall", "OMP_WAIT_POLICY=passive ./openmp");
    expect_between(folded_total(folded("rec", "WALL_TIME"), "*unbalanced_loop;*\\[futex]"),
                   150 * MS, INT64_MAX);
}

Test(wall, a_std_thread_is_named_by_its_callable_and_its_maker) {
    build("threads", "waits/threads.cc", "");
    yajl_val report = record_ok("wall", "./threads start_threads");
    const char *groups[][2] = {{"flush_logs*", "thread by_function"},
                               {"Indexer::run*", "thread by_member"},
                               {"*lambda*", "thread by_lambda"},
                               {"compact*", "async, compact"},
                               {"hand_over*", "thread with_future"}};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        expect_number(number_at(report, "thread_groups[start=%s].made_at_line", groups[i][0]),
                      line_in_program("waits/threads.cc", groups[i][1]));
    expect_lacks(run_ok("profplug report rec"), "_M_run");
}

Test(wall, a_std_thread_with_no_sample_is_not_taken_for_an_unrelated_one) {
    build("threads", "waits/threads.cc", "");
    yajl_val report = record_ok("wall", "./threads crunch_then_blink");
    expect_number(number_at(report, "thread_groups[start=crunch*].threads"), 1);
}

Test(wall, a_waiter_is_told_what_the_holder_did_and_a_pool_is_set_aside, .init = build_program) {
    yajl_val report = record_ok("wall", "./program hold_and_dawdle");
    yajl_val wait = value_at(report, "thread_groups[start=look_up].times[cause=lock]");
    expect_text(text_at(wait, "detail"), "table_lock");
    expect_number(number_at(wait, "behind[0].line"),
                  line_in_program("waits/elapsed.c", "the holder's sleep"));
    yajl_val holder = value_at(report, "lock_classes[name=table_lock]");
    expect_between(number_at(holder, "holders_were[cause=sleep].ns"), 190 * MS, INT64_MAX);
    expect_between(number_at(holder, "holders_were[cause=poll].ns"), 90 * MS, INT64_MAX);
    expect_between(number_at(holder, "holders_were[cause=running].ns"), 40 * MS, 100 * MS);
    expect_text(text_at(report, "thread_groups[idle=true].start"), "await_jobs");
    expect_number(number_at(report, "thread_groups[idle=true].threads"), 3);

    const char *text = run_ok("profplug report rec");
    expect_contains(text, "behind sleep");
    expect_contains(text, "3 threads idle");
}

Test(wall, every_export_has_it, .init = build_program) {
    yajl_val report = record_ok("wall,trace:nocalls", "./program hold_and_dawdle");
    expect_number(folded_total(folded("rec", "WALL_TIME"), "*"),
                  number_at(report, "counters.WALL_TIME.total"));
    const char *formats[] = {"html", "igprof", "pprof"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        run_ok("profplug export --format %s -o exported rec && gzip -dcf exported >plain",
               formats[i]);
        run_ok("grep -q WALL_TIME plain && grep -qF '[lock: table_lock]' plain");
    }
    expect_contains(run_ok("profplug export --format prometheus rec"), "cause=\"sleep\"");
    yajl_val timeline = parse_json(run_ok("profplug export --format chrome rec"));
    expect_between(count_at(timeline, "traceEvents[name=?sleep?]"), 1, INT64_MAX);
    expect_between(count_at(timeline, "traceEvents[name=?poll*]"), 1, INT64_MAX);
}

/* ---- Locks that need no `wall` ---- */

Test(retaking, is_contention_after_a_signal_or_a_timeout, .init = build_program) {
    for (int ending = 0; ending < 4; ending++) {
        const char *words = ending < 2 ? "lock" : "lock:contended";
        yajl_val report = record_ok(words, formatted("./program retake %d", ending % 2));
        expect_between(number_at(report, "locks[name=table_lock].wait_ns"), 95 * MS, INT64_MAX);
        expect_between(number_at(report, "locks[name=table_lock].blame[function=linger].wait_ns"),
                       95 * MS, INT64_MAX);
    }
}

Test(retaking, is_none_if_the_mutex_was_free_at_the_signal, .init = build_program) {
    yajl_val report = record_ok("lock", "./program retake 2");
    expect_number(count_at(report, "locks[name=table_lock].blame[function=linger]"), 0);
    expect_between(number_at(report, "conditions[name=table_changed].wait_ns"), 95 * MS, INT64_MAX);
}

Test(shared_locks, blame_goes_to_a_holder_in_another_process, .init = build_program) {
    const char *words[] = {"lock", "lock:contended"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        yajl_val report = record_ok(words[i], "./program hold_in_child");
        int64_t waited = number_at(report, "counters.LOCK_WAIT.total");
        expect_between(waited, 95 * MS, INT64_MAX);
        expect_near(folded_total(folded("rec", "LOCK_BLAME"), "*;rebuild_index"), waited, MS);
    }
}

Test(semaphores, have_names_counts_and_waits, .init = build_program) {
    yajl_val report = record_ok("lock", "./program use_semaphore");
    yajl_val permits = value_at(report, "semaphores[name=permits]");
    expect_number(number_at(permits, "posts"), 4);
    expect_number(number_at(permits, "taken"), 4);
    expect_number(number_at(permits, "timed_out"), 1);
    expect_between(number_at(permits, "wait_ns"), 100 * MS, INT64_MAX);
    expect_text(text_at(permits, "waiters[0].function"), "use_semaphore");
    expect_number(number_at(report, "counters.LOCK_WAIT.total"), 0);
    expect_contains(run_ok("profplug report rec"), "permits");
}

Test(semaphores, the_loser_of_a_race_is_seen_to_wait, .init = build_program) {
#ifndef __x86_64__
    cr_skip_test("only on x86-64 can a program step through itself");
#endif
    static const char *const words[] = {"lock", "lock:contended"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct outcome outcome = record(words[i], "./program lose_races");
        int64_t waits = strtol(outcome.out, NULL, 10);
        expect_number(outcome.status, 0);
        expect_between(waits, 50, 900);
        expect_number(number_at(report_of("rec"), "semaphores[name=permits].timed_out"), waits);
    }
}

Test(semaphores, keep_their_errors_and_cancellation, .init = build_program) {
    run_ok("./program keep_to_semaphore_rules");
    record_ok("lock", "./program keep_to_semaphore_rules");
}
