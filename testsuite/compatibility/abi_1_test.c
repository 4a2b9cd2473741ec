/* Objects that the plugin of ABI 1 compiled from compatibility/rooms.c record under every word. */
#include "compatibility/fixtures.h"

#include <criterion/parameterized.h>
#include <string.h>

#define START "PROFPLUG_RUNTIME=$BUILD/lib/libprofplug.so.0 ./rooms"

struct link {
    char fixture[32];
    bool has_new_object; /* library.c is built with today's plugin */
};

static void check_descriptors(yajl_val report) {
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;work;leak");
    expect_number(number_at(report, "descriptors[*].line"),
                  line_in_program("compatibility/rooms.c", "in tail position"));
    const char *paths = folded("rec", "FD_USED");
    expect_number(folded_total(paths, "main;work;library_visit;called_back"), 1);
    expect_number(folded_total(paths, "main;work;library_visit;library_open"), 1);
    expect_number(folded_total(paths, "*"), 3);
}

static void check_locks(yajl_val report) {
    expect_number(number_at(report, "locks[name=table_lock].locked"), 2);
    const char *paths = folded("rec", "LOCK_COUNT");
    expect_number(folded_total(paths, "main;work;jump_and_update;update"), 1);
    expect_number(folded_total(paths, "worker;clean_up;update"), 1);
}

static void check_calls(const struct link *link) {
    const char *calls = folded("rec", "CALL_COUNT");
    expect_number(folded_total(calls, "main;work;hand_over"), 500);
    expect_number(folded_total(calls, "main;work;*square"), 1000);
    expect_number(folded_total(calls, "main;work;jump_and_update;descend"), 4);
    expect_number(folded_total(calls, "main;work;jump_and_update;update"), 1);
    expect_number(folded_total(calls, "worker;clean_up;update"), 1);
    expect_number(folded_total(calls, "main;work;library_visit"), link->has_new_object);
    expect_number(folded_total(calls, "main;work;*called_back"), 1);
}

static void check_cpu(void) {
    const char *ticks = folded("rec", "PERF_TICKS");
    int64_t all = folded_total(ticks, "*");
    expect_between(folded_total(ticks, "main;work;burn*"), all / 2 + 1, all);
}

/* `truths` says what to check, by the word that gives it. */
static void check_recording(const struct link *link, const char *truths) {
    yajl_val report = report_of("rec");
    expect_number(count_at(report, "problems[*]"), 0);
    if (strstr(truths, "fd"))
        check_descriptors(report);
    if (strstr(truths, "lock"))
        check_locks(report);
    if (strstr(truths, "calls"))
        check_calls(link);
    if (strstr(truths, "cpu"))
        check_cpu();
    if (strstr(truths, "time"))
        expect_between(folded_total(folded("rec", "CALL_TIME"), "main;work;burn"), 50000000,
                       INT64_MAX);
    if (strstr(truths, "mem"))
        expect_between(folded_total(folded("rec", "MEM_LIVE"), "main;work"), 1 << 20, 1100000);
    if (strstr(truths, "trace"))
        expect_number(count_at(events_in("rec"), "events[name=square]"), 2 * 1000);
}

static void check_words(const struct link *link) {
    static const struct {
        const char *words, *argument, *truths;
    } runs[] = {
        {"fd", "", "fd"},
        {"lock", "", "lock"},
        {"calls", "", "calls"},
        {"time", "", "calls time"},
        {"cpu", "", "cpu"},
        {"mem", "", "mem"},
        {"trace", "", "trace"},
        {"throttle", "", "calls time"},
        {"light", "", "fd cpu"},
        {"control,on", "", "fd lock cpu"},
        {"all,trace", "", "fd lock calls time cpu mem trace"},
        {"paused", "api", "fd lock calls cpu"},
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        cr_log_info("PROFPLUG=%s", runs[i].words);
        expect_outcome(record(runs[i].words, formatted(START " %s", runs[i].argument)),
                       SILENT_SUCCESS);
        check_recording(link, runs[i].truths);
    }
}

static void check_start_by_ctl(const struct link *link) {
    run_ok("rm -r rec && mkdir rec");
    struct job job = start_job("PROFPLUG=paused,quiet,out=rec/%%p.prof " START " wait");
    await_output(&job, "ready\n");
    run_ok("profplug ctl %d start on,calls,mem", job.pid);
    expect_outcome(finish_job(&job), ((struct outcome){0, "ready\n", ""}));
    check_recording(link, "fd lock calls cpu mem");
}

static void check_chosen_functions(void) {
    record_ok("calls:fn=squ*", START);
    const char *calls = folded("rec", "CALL_COUNT");
    expect_number(folded_total(calls, "*square"), 1000);
    expect_number(folded_total(calls, "*"), 1000);
    record_ok("trace:fn=update", START);
    expect_text(text_at(events_in("rec"), "events[name=update].kind"), "enter;exit;enter;exit");
    expect_number(count_at(events_in("rec"), "events[name=square]"), 0);
}

ParameterizedTestParameters(abi_1, every_word) {
    static struct link links[] = {{"abi-1-rooms.x86_64.s", false},
                                  {"abi-1-rooms-small.x86_64.s", false},
                                  {"abi-1-rooms.x86_64.s", true}};
    return cr_make_param_array(struct link, links, COUNT_OF(links));
}

ParameterizedTest(struct link *link, abi_1, every_word) {
    skip_unless_x86_64();
    unpack_fixture(link->fixture, "rooms.s");
    run_ok("$CC -O2 %s -I$PROGRAMS -c $PROGRAMS/compatibility/library.c && "
           "$CC -pthread rooms.s library.o -o rooms",
           link->has_new_object ? "$PLUGIN" : "");
    expect_outcome(run(START), SILENT_SUCCESS);
    check_words(link);
    check_start_by_ctl(link);
    check_chosen_functions();
}
