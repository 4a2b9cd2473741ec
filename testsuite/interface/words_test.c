/* What PROFPLUG accepts, and what the runtime says. */
#include "support/support.h"

#include <string.h>

#define FD "FD_USED FD_LIVE "
#define CPU "PERF_TICKS CPU_SYSTEM "
#define MEM "MEM_TOTAL MEM_LIVE MEM_MAX MEM_PEAK MAP_LIVE "
#define CONTENDED "LOCK_CONTENDED LOCK_WAIT LOCK_BLAME "
#define LOCK "LOCK_COUNT LOCK_CONTENDED LOCK_WAIT LOCK_HOLD LOCK_BLAME "

static struct outcome plain;

static void build_small(void) {
    build("small", "small.c", "");
    plain = run("./small");
}

TestSuite(words, .init = build_small);

static struct outcome run_with(const char *value) {
    struct outcome outcome = run("rm -f *.prof; PROFPLUG='%s' ./small", value);
    expect_number(outcome.status, 0);
    expect_text(outcome.out, plain.out);
    return outcome;
}

static const char *recorded_counters(void) {
    yajl_val counters = value_at(report_of("*.prof"), "counters");
    const char *names = "";
    for (size_t i = 0; i < counters->u.object.len; i++)
        names = formatted("%s%s ", names, counters->u.object.keys[i]);
    return names;
}

Test(words, each_word_records_its_counters) {
    static const char *const meanings[][2] = {
        {"fd", FD},
        {"fd:all", FD},
        {"fd:used", "FD_USED "},
        {"fd:live", "FD_LIVE "},
        {"lock", LOCK},
        {"mutex", LOCK},
        {"calls", "CALL_COUNT "},
        {"time", "CALL_COUNT CALL_TIME "},
        {"cpu:hz=100", CPU},
        {"perf", CPU},
        {"mem", MEM},
        {"mem:lost", "MEM_TOTAL MEM_LIVE MEM_MAX MEM_PEAK MEM_LOST MAP_LIVE "},
        {"mem:sample", MEM},
        {"mem:sample=64K", MEM},
        {"lock:contended", CONTENDED},
        {"lock:contended,lock", LOCK},
        {"light", FD CONTENDED CPU MEM},
        {"calls:fn=ma?n", "CALL_COUNT "},
        {"time:fn=main:fn=m*", "CALL_COUNT CALL_TIME "},
        {"on", FD LOCK CPU},
        {"1", FD LOCK CPU},
        {"all", FD LOCK "CALL_COUNT CALL_TIME " CPU MEM "WALL_TIME "},
        {"wall", CONTENDED CPU "WALL_TIME "},
        {"fd:used,fd:live", FD},
        {" fd,, lock\t", FD LOCK},
        {"lock fd\r\n", FD LOCK},
        {"fd,trace:stop:size=1M:nocalls", FD}};
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        expect_text(run_with(formatted("quiet,%s", meanings[i][0])).err, "");
        expect_text(formatted("%s: %s", meanings[i][0], recorded_counters()),
                    formatted("%s: %sTHREAD_USED THREAD_LIVE ", meanings[i][0], meanings[i][1]));
    }
}

Test(words, when_off_nothing_is_loaded_written_or_said) {
    static const char *const values[] = {"", "0", "off"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        expect_text(run_with(values[i]).err, "");
        expect_lacks(run_ok("ls"), ".prof");
        expect_lacks(run("LD_DEBUG=files PROFPLUG=%s ./small", values[i]).err, "profplug.so");
    }
    expect_contains(run("LD_DEBUG=files PROFPLUG=fd ./small").err, "profplug.so");
}

Test(words, an_unknown_word_is_answered_with_the_nearest) {
    static const char *const slips[][2] = {{"locks", "\"lock\""},
                                           {"FD", "\"fd\""},
                                           {"fd:lvie", "\"fd:live\""},
                                           {"trace:steam", "\"trace:stream\""},
                                           {"output=x", "\"out=\""}};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        const char *message = run_with(formatted("%s,calls,quiet", slips[i][0])).err;
        expect_number(occurrences(message, "\n"), 1);
        expect_contains(message, slips[i][1]);
        expect_contains(recorded_counters(), "CALL_COUNT");
    }
}

Test(words, slips_that_cost_the_recording_or_its_name_are_explained) {
    expect_contains(run_with("heap").err, "trace and track\nprofplug: not recording");
    expect_contains(run_with("fd,quiet,out=my file.prof").err, "write out=\"PATH\"");
    expect_lacks(run_with("fd,quiet,out=my.prof,lokc").err, "PATH");
    expect_contains(run_with("time:fn=main:fn=a::b,quiet").err, "time:fn=a::b matches no function");
}

Test(words, a_counter_that_was_not_recorded_names_its_word) {
    run_with("fd,out=x.prof");
    expect_contains(run("profplug report --counter MEM_LIVE x.prof").err, "`mem` in PROFPLUG");
}

Test(words, a_bad_value_is_named) {
    static const char *const words[] = {
        "cpu:hz=0",     "cpu:hz=x",      "cpu:hz=18446744073709551617",
        "trace:size=1", "trace:size=-1", "trace:size=17179869185G",
        "out=",         "out=\"open"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *message = run_with(formatted("fd,quiet,%s", words[i])).err;
        expect_number(occurrences(message, "\n"), 1);
        expect_contains(message, formatted("%.*s", (int)strcspn(words[i], "="), words[i]));
    }
    expect_contains(run_with(formatted("fd,quiet,%0*d", 50000, 7)).err, "unknown word");
    expect_contains(run_with(formatted("fd,quiet,out=%0*d", 50000, 7)).err, "4095");
    expect_lacks(run_with("fd,\033[31m").err, "\033");
}

Test(words, the_summary_has_totals_and_a_command_that_works) {
    const char *summary = run_with("fd,lock,calls,out=\"a b.prof\"").err;
    expect_contains(summary, "FD_LIVE 1");
    expect_contains(summary, "LOCK_COUNT 3");
    expect_contains(summary, "CALL_COUNT 5");
    expect_contains(summary, "0 problems");
    expect_between(occurrences(summary, "\n"), 1, 5);
    const char *command = strstr(summary, "profplug report");
    cr_assert(command);
    expect_contains(run_ok("%s", command), "small.c");
}

Test(words, report_prints_the_whole_report_on_stderr) {
    const char *report = run_with("fd,lock,report").err;
    expect_contains(report, "small.c");
    expect_contains(report, "tally_lock");
}

Test(words, the_fallback_clock_is_admitted) {
    expect_number(count_at(record_ok("time,clock:monotonic", "./small"), "missing[kind=clock]"), 1);
}
