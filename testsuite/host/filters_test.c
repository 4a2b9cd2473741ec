/* Seccomp filters: those that a service is started under, and those that a program installs. */
#include "support/support.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#define SERVICE_CALLS "grep -v '^#' $SOURCE/testsuite/fixtures/system-service.txt | tr ' ' '\\n'"
#define RUNTIME_SOURCE "cat $(find $SOURCE/runtime -name '*.[ch]') | tr -d ' \\n'"
#define RUNTIME_CALLS RUNTIME_SOURCE " | grep -oP 'pp_syscall\\(SYS_\\K\\w+' | sort -u"
/* Turns names into the numbers that they have on this processor. */
#define AS_NUMBERS                                                                                 \
    " | sed 's/^/call SYS_/' | $CC -E -P -include sys/syscall.h - | sed -n 's/^call "              \
    "\\([0-9]\\)/\\1/p'"

static struct outcome unless_denied(struct outcome outcome) {
    if (outcome.status == STATUS_DENIED)
        cr_skip_test("this system does not allow the filter");
    return outcome;
}

Test(filters, the_runtime_names_only_calls_that_systemd_allows_a_service) {
    expect_contains(run_ok(RUNTIME_CALLS), "\nmadvise\n");
    expect_text(run(SERVICE_CALLS " >allowed; " RUNTIME_CALLS " | grep -vxFf allowed").out, "");
    /* No call escapes that search, or the program's filters. */
    expect_text(run(RUNTIME_SOURCE " | grep -oP 'pp_syscall\\((?!SYS_|\\.\\.\\.)\\w*'").out, "");
    expect_text(run_ok("cd $SOURCE/runtime && grep -rl pp_syscall6 --include=*.c"),
                "base/filters.c\n");
}

/* This also covers the calls that libc makes for the runtime. */
Test(filters, every_word_works_in_a_confined_service) {
    run_ok(SERVICE_CALLS AS_NUMBERS " >allowed");
    build_plain("service", "host/service.c", "");
    build("faulty", "host/faulty.c", "");
    expect_number(unless_denied(run("./service nice true")).status, 128 + SIGSYS);
    static const char *const words[] = {"light,trace:stream", "all,trace,slow,mem:lost,control"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        expect_outcome(record(words[i], "./service ./faulty"), run("./faulty"));
        expect_number(number_at(report_of("rec"), "counters.FD_LIVE.total"), 2);
    }

    /* Declared functions, and a thread that is still there at exit. */
    build("upsets", "host/upsets.c",
          "-rdynamic -fplugin-arg-profplug-track=$PROGRAMS/host/upsets.track");
    yajl_val report =
        record_ok("wall,slow,mem:lost,track", "./service ./upsets exit_beside_allocations");
    expect_between(number_at(report, "counters.TICKET_USED.total"), 1, INT64_MAX);
    expect_between(number_at(report, "counters.WALL_TIME.total"), 1, INT64_MAX);

    struct job job = start_job("PROFPLUG=paused,quiet,out=cat.prof ./service env "
                               "LD_PRELOAD=$BUILD/lib/libprofplug.so.0 cat");
    send_input(&job, "ready\n");
    await_output(&job, "ready");
    run_ok("for command in 'start all' 'dump snapshot.prof' flush reset stats release stop; do "
           "profplug ctl %d $command || exit; done",
           job.pid);
    expect_number(finish_job(&job).status, 0);
}

Test(filters, a_program_may_forbid_any_call_that_the_runtime_makes) {
    build("sandboxed", "host/sandboxed.c", "");
    char *numbers = run_ok(RUNTIME_CALLS AS_NUMBERS);
    int64_t survived = 0;
    for (const char *number; (number = strsep(&numbers, "\n")) && *number;) {
        const char *command = formatted("./sandboxed kill %s", number);
        int status = unless_denied(run("ulimit -c 0; %s", command)).status;
        survived += status == 0;
        struct expectation where = {__FILE__, __LINE__, command};
        check_number(where, record("all,trace,slow,mem:lost,control", command).status, status);
        if (status == 0) /* a call that does nothing and reports success */
            check_number(where, record("light", formatted("./sandboxed zero %s", number)).status,
                         0);
    }
    expect_between(survived, 30, 100);
}

Test(filters, recording_goes_on_without_a_call_that_it_can_spare) {
    build("sandboxed", "host/sandboxed.c", "");
    const char *command = formatted("./sandboxed kill %d", SYS_readlinkat);
    expect_outcome(unless_denied(record("on", command)), SILENT_SUCCESS);
    expect_number(folded_total(folded("rec", "FD_USED"), "main;after"), 2);
}

Test(filters, only_sampling_stops_before_a_filter_that_forbids_timers) {
    build("sandboxed", "host/sandboxed.c", "");
    const char *command = formatted("./sandboxed kill %d", SYS_timer_settime);
    struct outcome outcome = unless_denied(record("on", command));
    expect_number(outcome.status, 0);
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, "timer_settime");
    expect_number(folded_total(folded("rec", "FD_USED"), "main;after"), 2);
    expect_contains(text_at(report_of("rec"), "missing[kind=*blind].message"), "`cpu`");
}

static void expect_stop(const char *command, const char *out, const char *cause) {
    build("sandboxed", "host/sandboxed.c", "");
    struct outcome outcome = unless_denied(record("all", command));
    expect_number(outcome.status, 0);
    expect_text(outcome.out, out);
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, cause);
    expect_text(folded("rec", "FD_USED"), "main;before 1\n");
    expect_contains(text_at(report_of("rec"), "missing[kind=partly_blind].message"), "seccomp");
    expect_number(run("profplug check rec").status, 0); /* what was open then is no leak */
    expect_number(run("profplug check --strict rec").status, 1);
}

Test(filters, recording_stops_before_a_filter_that_forbids_what_it_needs) {
    expect_stop(formatted("./sandboxed kill %d", SYS_madvise), "", "(madvise)");
}

Test(filters, recording_stops_before_strict_mode) {
    expect_stop("./sandboxed strict", "done\n", "(strict mode)");
}

Test(filters, the_runtimes_thread_does_not_outlive_a_thread_that_is_killed) {
    build("program", "host/last_thread.c", "");
    struct outcome outcome = unless_denied(record("control", "./program"));
    expect_number(outcome.status, 128 + SIGSYS);
    expect_contains(outcome.err, "there is no control");
}

Test(filters, the_runtime_reads_a_filter_as_the_kernel_does) {
    run_ok("cd $SOURCE/runtime && $CC -O2 -D_GNU_SOURCE -I. -I../include -I$PROGRAMS "
           "base/filters.c base/system.c base/text.c $PROGRAMS/host/random_filters.c "
           "-o $SCRATCH/random");
    struct outcome outcome = unless_denied(run("./random"));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    expect_between(number_at(parse_json(outcome.out), "allowed"), 1000, 4000);
    expect_between(number_at(parse_json(outcome.out), "refused"), 1000, 4000);
}
