/* Each kind of hang must be found, and its healthy twin must raise nothing. */
#include "support/support.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Calls ACT for each process that records to ./rec. */
static void for_each_process(void (*act)(pid_t)) {
    glob_t files;
    cr_assert(glob("rec/*.prof", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        act((pid_t)strtol(files.gl_pathv[i] + strlen("rec/"), NULL, 10));
}

/* How often each thread of the program has run, or null if one is awake. */
static const char *turns_if_asleep(pid_t pid) {
    glob_t tasks;
    const char *turns = "";
    cr_assert(glob(formatted("/proc/%d/task/*/status", pid), 0, NULL, &tasks) == 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        const char *status = read_file(tasks.gl_pathv[i]);
        if (strstr(status, "Name:\tprofplug\n"))
            continue;
        if (!strstr(status, "State:\tS") && !strstr(status, "State:\tZ"))
            return NULL;
        turns = formatted("%s%s", turns, strstr(status, "voluntary_ctxt_switches"));
    }
    return turns;
}

static void await_sleep(pid_t pid) {
    for (const char *before = NULL, *now = NULL; !before || !now || strcmp(before, now) != 0;
         usleep(2000)) {
        before = now;
        now = turns_if_asleep(pid);
    }
}

static void kill_process(pid_t pid) {
    kill(pid, SIGKILL);
    run_ok("while grep -qs . /proc/%d/task/*/maps; do sleep 0.01; done", pid);
}

static struct job start(const char *words, const char *scenario, int number) {
    run_ok("rm -rf rec && mkdir rec");
    struct job job =
        start_job("PROFPLUG=%s,quiet,out=rec/%%p.prof ./program %s %d", words, scenario, number);
    await_output(&job, "ready");
    return job;
}

static struct job start_and_settle(const char *words, const char *scenario, bool is_healthy) {
    struct job job = start(words, scenario, is_healthy);
    for_each_process(await_sleep);
    return job;
}

static void end(const struct job *job) {
    for_each_process(kill_process);
    finish_job(job);
}

/* What `check` says of hangs, without its failure's status. */
static char *story(void) {
    struct outcome outcome = run("profplug check rec");
    cr_assert(outcome.status <= 1, "%s", outcome.err);
    return outcome.out;
}

static int64_t count_hangs(const char *text) {
    return occurrences(text, "[deadlock]") + occurrences(text, "[orphaned_lock]") +
           occurrences(text, "[stuck]");
}

struct hang {
    const char *scenario, *kind;
    const char *mentions[4];
    bool needs_life; /* only the kernel, or the process's memory, shows a part of it */
    bool is_shared;  /* a running process's wait must then be a second old */
};

static void expect_story(const struct hang *hang, const char *when) {
    const char *text = story();
    cr_expect(count_hangs(text) == 1 && strstr(text, formatted("[%s]", hang->kind)),
              "%s, %s, is not one %s:\n%s", hang->scenario, when, hang->kind, text);
    for (size_t i = 0; i < COUNT_OF(hang->mentions) && hang->mentions[i]; i++)
        expect_contains(text, hang->mentions[i]);
}

static void expect_no_hang(const char *scenario, const char *when) {
    const char *text = story();
    cr_expect(count_hangs(text) == 0, "the healthy %s, %s:\n%s", scenario, when, text);
}

static void try_hang(const char *words, const struct hang *hang) {
    struct job job = start_and_settle(words, hang->scenario, false);
    if (hang->is_shared)
        usleep(1100000);
    expect_story(hang, "running");
    end(&job);
    if (hang->needs_life)
        expect_no_hang(hang->scenario, "which cannot be judged once killed");
    else
        expect_story(hang, "killed");

    job = start_and_settle(words, hang->scenario, true);
    expect_no_hang(hang->scenario, "running");
    end(&job);
    expect_no_hang(hang->scenario, "killed");
}

static const struct hang hangs[] = {
    {"join_under_lock", "deadlock", .mentions = {"outer_lock", "take_outer", "the end of thread"}},
    {"join_in_a_ring", "deadlock", .mentions = {"3 threads", "join_back", "join_next"}},
    {"once_under_lock", "deadlock", .mentions = {"outer_lock", "a once", "load_settings"}},
    {"loader_under_lock", "deadlock", {"the loader's lock", "register_module"}, .needs_life = true},
    {"stream_under_lock", "deadlock", {"stream's lock", "lock_within_stream"}, .needs_life = true},
    {"holder_ends", "orphaned_lock", .mentions = {"outer_lock", "has ended", "take_outer"}},
    {"holder_is_left_by_fork", "orphaned_lock", .mentions = {"outer_lock", "fork", "take_outer"}},
    {"lost_wake_up", "stuck", .mentions = {"changed", "await_change"}},
    {"nested_monitor", "stuck", .mentions = {"holds outer_lock", "await_change", "take_outer"}},
    {"pool_without_a_master", "stuck", .mentions = {"3 threads", "like 2 more"}},
    {"empty_semaphore", "stuck", {"first_step", "only thread"}, .needs_life = true},
};

static void build_program(void) {
    build("program", "waits/hangs.c", "-rdynamic");
}

Test(hangs, each_is_found_and_its_twin_is_not, .init = build_program) {
    const char *words[] = {"on", "light", "wall"};
    build("module.so", "waits/module.c", "-fPIC -shared");
    for (size_t i = 0; i < COUNT_OF(hangs); i++)
        for (size_t j = 0; j < COUNT_OF(words); j++)
            if (getenv("EVERY_WORD") || j == i % COUNT_OF(words))
                try_hang(words[j], &hangs[i]);
}

Test(hangs, a_reader_may_orphan_its_lock, .init = build_program) {
    try_hang("on", &(struct hang){"reader_ends", "orphaned_lock",
                                  .mentions = {"table_lock", "has ended", "read_table"}});
    struct job job = start_and_settle("on", "reader_is_left_by_fork", false);
    expect_story(&(struct hang){"reader_is_left_by_fork", "orphaned_lock",
                                .mentions = {"table_lock", "fork", "write_table"}},
                 "running");
    end(&job);
    job = start_and_settle("on", "reader_is_left_by_fork", true);
    expect_no_hang("reader_is_left_by_fork", "running");
    end(&job);
}

Test(hangs, a_fork_orphans_a_spinlock_unless_it_is_shared, .init = build_program) {
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        struct job job = start("on", "spinlock_is_left_by_fork", is_shared);
        run_ok("until profplug report rec | grep -q 'still waiting, for'; do sleep 0.01; done");
        expect_number(occurrences(story(), "[orphaned_lock]"), !is_shared);
        end(&job);
    }
}

Test(hangs, a_cycle_may_pass_through_another_process, .init = build_program) {
    try_hang("on", &(struct hang){"across_processes", "deadlock",
                                  .mentions = {"different processes", "replay_journal"},
                                  .is_shared = true});
}

Test(hangs, a_cycle_may_pass_through_a_static_initializer) {
    build("program", "waits/threads.cc", "");
    try_hang("on", &(struct hang){"initialize_under_lock", "deadlock",
                                  .mentions = {"registry_lock", "initialiser", "make_registry"}});
}

Test(hangs, every_command_tells_the_story_once, .init = build_program) {
    struct job job = start_and_settle("on", "join_under_lock", false);
    const char *line =
        formatted("hangs.c:%ld", line_in_program("waits/hangs.c", "the victim's wait"));
    const char *commands[] = {"stacks", "report", "check", "top -n 1"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *text = run("profplug %s %d", commands[i], job.pid).out;
        expect_number(occurrences(text, "deadlock of 2 threads"), 1);
        expect_contains(text, formatted("thread %d holds outer_lock", job.pid));
        expect_contains(text, line);
    }
    yajl_val stacks = parse_json(run_ok("profplug stacks --json %d", job.pid));
    expect_text(text_at(stacks, "hangs[*].kind"), "deadlock");
    expect_text(text_at(stacks, "threads[tid=%d].blocked.cause", job.pid), "join");
}

Test(hangs, a_lock_at_a_reused_address_is_not_held_after_its_unlock, .init = build_program) {
    struct job job = start_and_settle("light", "idle_after_requests", true);
    end(&job);
    const char *text = run("profplug stacks rec").out;
    expect_contains(text, "holds outer_lock");
    expect_number(occurrences(text, "  holds "), 1);
}

/* Between a signal and its waiter's waking, every thread is in a wait. */
Test(hangs, a_busy_program_is_never_hung_whenever_it_is_read_or_killed, .init = build_program) {
    const char *rounds = getenv("KILL_ROUNDS");
    for (int round = 0; round < (rounds ? strtol(rounds, NULL, 10) : 12); round++) {
        struct job job = start(round % 2 ? "on" : "light", "ping_pong", round % 3);
        expect_no_hang(formatted("ping_pong %d", round % 3), "running");
        usleep((useconds_t)(job.pid * 7919L % 5000));
        signal_job(&job, SIGKILL);
        expect_no_hang(formatted("ping_pong %d", round % 3), "killed");
    }
}
