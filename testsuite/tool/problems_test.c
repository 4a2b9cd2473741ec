/* Every kind of problem, on every type of lock: where it must fire, and where it must not. */
#include "reading.h"

#include <signal.h>
#include <string.h>

#define EXCLUSIVE "mutex recursive errorcheck adaptive writer spin c11"
#define EVERY_TYPE EXCLUSIVE " reader"

struct scenario {
    const char *name, *types;
    const char *problems; /* their kinds, in the report's order */
    int waiters;          /* of one that never ends: how many threads come to wait */
};

static const char *kinds_in(yajl_val report) {
    return count_at(report, "problems[*]") ? text_at(report, "problems[*].kind") : "";
}

static struct job start_scenario(const char *name, const char *type, int waiters) {
    run_ok("rm -f hung.prof");
    struct job job = start_job("PROFPLUG=lock,quiet,out=hung.prof ./misuse %s %s", name, type);
    if (waiters)
        await_waiters(job.pid, waiters);
    else
        await_output(&job, "not stuck");
    return job;
}

static void expect_kinds(const struct scenario *scenario, const char *type, yajl_val report) {
    const char *kinds = kinds_in(report);
    cr_expect(strcmp(kinds, scenario->problems) == 0, "%s on %s: got '%s', wanted '%s'",
              scenario->name, type, kinds, scenario->problems);
}

static void run_to_exit(const struct scenario *scenario, const char *type) {
    expect_kinds(scenario, type,
                 record_ok("lock", formatted("./misuse %s %s", scenario->name, type)));
}

static void run_until_hung(const struct scenario *scenario, const char *type) {
    struct job job = start_scenario(scenario->name, type, scenario->waiters);
    expect_kinds(scenario, type, report_of(formatted("%d", job.pid)));
    signal_job(&job, SIGKILL);
    expect_kinds(scenario, type, report_of("hung.prof"));
}

static void on_each_type(const struct scenario *scenarios, size_t count,
                         void (*try_one)(const struct scenario *, const char *)) {
    build("misuse", "tool/misuse.c", "");
    for (size_t i = 0; i < count; i++)
        for (char *rest = formatted("%s", scenarios[i].types), *type; (type = strsep(&rest, " "));)
            try_one(&scenarios[i], type);
}

Test(problems, misuse_of_each_lock_type) {
    static const struct scenario scenarios[] = {
        {"foreign_unlock", EVERY_TYPE, "unlock_not_held", 0},
        {"own_unlock", EVERY_TYPE, "", 0},
        {"destroy_held", EVERY_TYPE, "destroy_locked", 0},
        {"destroy_released", EVERY_TYPE, "", 0},
        {"end_holding", EVERY_TYPE, "exit_locked", 0},
        {"opposite_orders", EXCLUSIVE, "lock_order", 0},
        {"opposite_orders", "reader", "", 0},
        {"circle_of_three", EXCLUSIVE, "lock_order", 0},
        {"circle_of_three", "reader", "", 0},
        {"one_order", EVERY_TYPE, "", 0},
        {"opposite_try", EVERY_TYPE, "", 0},
        {"opposite_after_destroy", EVERY_TYPE, "", 0},
    };
    on_each_type(scenarios, COUNT_OF(scenarios), run_to_exit);
}

Test(problems, deadlock_of_each_lock_type_alive_and_killed) {
    static const struct scenario scenarios[] = {
        {"embrace", EXCLUSIVE, "deadlock;lock_order", 2},
        {"timed_embrace", "mutex writer c11", "lock_order", 2},
        {"take_twice", "mutex adaptive spin c11", "deadlock", 1},
        {"take_twice", "recursive errorcheck writer reader", "", 0},
        {"upgrade", "reader", "deadlock", 1},
        {"long_hold", EXCLUSIVE, "", 1},
    };
    on_each_type(scenarios, COUNT_OF(scenarios), run_until_hung);
}

Test(problems, a_stalled_process_shows_who_waits_for_whom) {
    build("misuse", "tool/misuse.c", "");
    struct job job = start_scenario("long_hold", "mutex", 1);
    char *stacks = screen_of("stacks %d", job.pid);
    expect_contains(stacks, "waits for first.mutex");
    expect_contains(stacks, formatted("held by thread %d, in take %s", job.pid,
                                      source_line("misuse.c", "take", "pthread_mutex_lock")));
    expect_contains(stacks, "holds first.mutex");
    expect_contains(stacks,
                    formatted("only_take %s\n", source_line("misuse.c", "only_take", " take(")));
    expect_lacks(stacks, "deadlock");
    expect_contains(screen_of("report %d", job.pid), "1 thread still waiting, for first.mutex");
}

Test(problems, top_counts_a_deadlock) {
    build("misuse", "tool/misuse.c", "");
    struct job job = start_scenario("take_twice", "mutex", 1);
    expect_contains(screen_of("top -n 1 %d", job.pid), ", 1 problem\n");
}

Test(problems, correct_cxx_locking_raises_none) {
    static const char *const levels[] = {"-O0", "-O2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("guards", "tool/guards.cc", levels[i]);
        yajl_val report = record_ok("lock", "./guards");
        expect_text(kinds_in(report), "");
        expect_number(number_at(report, "locks[name=Account::mutex_].locked"), 2);
        expect_contains(text_at(report, "lock_classes[name=Account::mutex_].holders[*].function"),
                        "bank::Account::audit;bank::Account::deposit");
        expect_number(number_at(report, "conditions[name=never].timed_out"), 1);
        expect_number(number_at(report, "locks[name=left].wait_ns"), 0);
    }
}

Test(problems, double_close_shows_the_open_and_both_closes) {
    const char *file = "descriptor_misuse.c";
    build("app", "tool/descriptor_misuse.c", "");
    expect_text(kinds_in(record_ok("fd", "./app once")), "");
    expect_text(kinds_in(record_ok("fd", "./app twice")), "double_close");
    char *screen = screen_of("report rec");
    expect_contains(screen,
                    formatted("opened open_input %s", source_line(file, "open_input", "open(")));
    expect_contains(screen, formatted("closed finish %s", source_line(file, "finish", "close(")));
    expect_contains(screen,
                    formatted("closed again clean_up %s", source_line(file, "clean_up", "close(")));
}

Test(problems, exhaustion_keeps_its_holders_after_they_close) {
    build("app", "tool/descriptor_misuse.c", "");
    yajl_val report = record_ok("fd", "./app exhaust");
    expect_number(count_at(report, "descriptors[*]"), 0);
    expect_text(kinds_in(report), "");
    char *screen = screen_of("report rec");
    expect_contains(screen, "EMFILE: the limit is 64), 2 times");
    expect_contains(screen, formatted("%d then open from hoard",
                                      (int)number_at(report, "counters.FD_LIVE.peak")));
    expect_contains(run("PROFPLUG=fd ./app exhaust").err, "1 problem;");
    expect_number(run("profplug check rec").status, 1);
}
