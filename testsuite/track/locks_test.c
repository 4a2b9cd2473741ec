#include "declared.h"

#include <signal.h>
#include <unistd.h>

enum { MS = 1000000 };

static void expect_no_alarm(yajl_val report) {
    expect_number(count_at(report, "problems[*]") + count_at(report, "warnings[*]"), 0);
}

Test(locks, sound_uses_are_counted_once_and_named) {
    static const char *const levels[] = {"-O0", "-O2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("locks", "track/locks.c", formatted(DECLARED "%s", levels[i]));
        yajl_val report = record_ok("lock", "./locks sound");
        expect_no_alarm(report);
        expect_number(number_at(report, "locks[name=interpreter].locked"), 6);
        expect_number(number_at(report, "locks[name=account.guard].locked"), 3);
        expect_number(number_at(report, "locks[type=mutex].locked"), 3);
        expect_number(number_at(report, "locks[type=declared lock].locked"), 12);
        expect_number(number_at(report, "counters.LOCK_CONTENDED.total"), 0);
        expect_number(charged("LOCK_COUNT", "main;sound;deposit"), 3);
    }
    yajl_val report = record_ok("lock", "./locks crowd");
    expect_no_alarm(report);
    expect_number(number_at(report, "locks[name=first].locked"), 150000);
    expect_number(number_at(report, "locks[name=first].try_failed"), 0);
    expect_no_alarm(record_ok("lock", "./locks remade"));
    expect_no_alarm(record_ok("lock", "./locks unknown"));
    expect_no_alarm(record_ok("lock", "./locks forks"));
}

static void expect_one_wait(const char *words, const char *scenario) {
    yajl_val report = record_ok(words, formatted("./locks %s", scenario));
    int64_t waited = number_at(report, "locks[name=first].wait_ns");
    expect_number(number_at(report, "locks[name=first].contended"), 1);
    expect_between(waited, MS, INT64_MAX);
    expect_between(charged("LOCK_BLAME", "hold_long"), 1, waited + MS);
    expect_number(charged("LOCK_CONTENDED", formatted("main;%s", scenario)), 1);
}

Test(locks, waits_and_mistakes_are_found) {
    build("locks", "track/locks.c", DECLARED);
    expect_one_wait("lock", "waits");
    expect_one_wait("lock:contended", "waits");
    expect_one_wait("lock", "late");
    expect_text(text_at(record_ok("lock", "./locks order"), "problems[*].kind"), "lock_order");
    expect_text(text_at(record_ok("lock", "./locks misuse"), "problems[*].kind"),
                "exit_locked;unlock_not_held");
}

/* Leaves the killed program's recording in ./rec. */
static void expect_deadlock(const char *words, const char *scenario) {
    run_ok("rm -rf rec && mkdir rec");
    struct job job = start_job(formatted("PROFPLUG=%s,quiet,out=rec/ ./locks %s", words, scenario));
    const char *said = "";
    for (int tries = 0; tries < 200 && !occurrences(said, "[deadlock]"); tries++, usleep(20000))
        said = run("profplug check %d", job.pid).out;
    signal_job(&job, SIGKILL);
    expect_contains(said, "[deadlock]");
}

Test(locks, a_wait_is_for_the_lock_whether_it_spins_or_sleeps) {
    build("locks", "track/locks.c", DECLARED);
    expect_deadlock("lock:contended", "deadlock");
    expect_deadlock("wall", "sleepers");
    expect_text(text_at(report_of("rec"), "problems[*].kind"), "deadlock");
    expect_between(charged("WALL_TIME", "main;visit_both;?lock: room.door?"), 1, INT64_MAX);
    expect_lacks(folded("rec", "WALL_TIME"), "gate_lock;[s");
}
