#include "timeline/traces.h"

#include <string.h>

#define STRICT "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror -I$SOURCE/include"
#define API "$PROGRAMS/timeline/api.c"

Test(api, the_header_is_clean_in_every_language_and_mode) {
    const char *languages[] = {"$CC -std=c99 -O0", "$CC -std=gnu2x -O2",
                               "$CXX -xc++ -std=c++11 -O0", "$CXX -xc++ -std=c++20 -O2"};
    const char *modes[] = {"", "$PLUGIN", "$PLUGIN -DPROFPLUG_DISABLE"};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        for (size_t j = 0; j < COUNT_OF(modes); j++)
            run_ok("%s " STRICT " %s " API " -o app && ./app events", languages[i], modes[j]);
}

Test(api, recording_calls_compile_to_nothing_without_the_plugin) {
    const char *code = "$CC %s -I$SOURCE/include -c $PROGRAMS/timeline/nothing.c && "
                       "objdump -d nothing.o";
    const char *off[] = {"-O2", "-O2 $PLUGIN -DPROFPLUG_DISABLE"};
    for (size_t i = 0; i < COUNT_OF(off); i++)
        expect_text(run_ok(code, formatted("%s -DRECORDS", off[i])), run_ok(code, off[i]));
    cr_expect_str_neq(run_ok(code, "-O2 $PLUGIN -DRECORDS"), run_ok(code, "-O2 $PLUGIN"));
}

static void check_events(void) {
    yajl_val events = events_of("rec");
    expect_text(text_at(events, "events[kind=event].name"),
                "none;two;ten;code 0;code 4294967295;first;other");
    expect_number(count_at(events, "events[name=none].values[*]"), 0);
    expect_text(text_at(events, "events[name=two].values[*]"), "-1;9");
    expect_text(text_at(events, "events[name=ten].values[*]"),
                "1;2;3;4;5;6;7;8;9;9223372036854775807");
    expect_text(text_at(events, "events[name=header].bytes"), "0704030201");
    expect_text(text_at(events, "events[code=3].bytes"), "07");
    expect_text(text_at(events, "events[code=4].bytes"), "610062");
    expect_number(number_at(events, "events[name=big].size"), 10000);
    expect_number(strlen(text_at(events, "events[name=big].bytes")) / 2, 4064);
    expect_text(text_at(events, "events[kind=text].text"), "select 1;");
}

Test(api, events_carry_values_bytes_and_text) {
    build_and_record("api.c", "trace", "events");
    check_events();
    expect_contains(run_ok("profplug events rec"), "event two  -1, 9\n");
    record_ok("trace:nocalls,clock:monotonic", "./app events");
    check_events();
}

Test(api, works_from_cxx_with_no_function_probes) {
    run_ok("$CXX -xc++ $PLUGIN -fplugin-arg-profplug-no-probes -I$SOURCE/include " API " -o app");
    record_ok("trace", "./app events");
    check_events();
}

Test(api, a_scoped_region_ends_however_its_block_is_left) {
    build_and_record("api.c", "trace", "regions");
    expect_text(text_at(events_of("rec"), "events[kind=end].name"), "crossing;inner;outer");
    build_and_record("throws.cc", "trace:nocalls", "");
    yajl_val events = events_of("rec");
    expect_text(text_at(events, "events[*].kind"), "begin;end;event");
    expect_text(text_at(events, "events[1].name"), "a name too long to be stored inline 1");
}

Test(api, a_name_is_not_taken_for_an_unloaded_modules) {
    build("one.so", "timeline/modules.c", "-I$SOURCE/include -fPIC -shared -DNAME='\"one\"'");
    build("two.so", "timeline/modules.c", "-I$SOURCE/include -fPIC -shared -DNAME='\"two\"'");
    build_and_record("modules.c", "trace:nocalls", "./one.so ./two.so ./one.so");
    expect_text(text_at(events_of("rec"), "events[*].name"), "one;two;one");
}

Test(api, counters_are_charged_to_path_and_line) {
    build_and_record("api.c", "fd", "counters");
    expect_number(folded_total(folded("rec", "bytes parsed"), "main;counters;parse"), 203);
    expect_number(number_at(report_of("rec"), "counters.balance.total"), -3);
    long line = line_in_program("timeline/api.c", "/* long");
    char *text = run_ok("profplug report rec | tr -s ' '");
    expect_contains(text, formatted("200 2 parse api.c:%ld ", line));
    expect_contains(text, formatted("3 3 parse api.c:%ld ", line + 2));
}

Test(api, stopwatches_need_no_plugin) {
    run_ok("$CC -std=c99 -DPROFPLUG_DISABLE -I$SOURCE/include " API " -o app");
    char *text = run_ok("./app stopwatches");
    expect_contains(text, "gap 0\nagain 0\n");
    expect_between(strtol(strstr(text, "first ") + strlen("first "), NULL, 10), 19000000,
                   INT64_MAX);
    expect_contains(text, "\n1.000000042 s\n42 ticks\n");
}

static void check_stopwatches(const char *words) {
    char *text = record(words, "./app stopwatches").out;
    yajl_val report = report_of("rec");
    int64_t whole = number_at(report, "stopwatches[name=whole].total_ns");
    expect_number(count_at(report, "stopwatches[*]"), 4);
    expect_number(number_at(report, "stopwatches[name=first].laps"), 1);
    expect_contains(
        text, formatted("first %ld\n", number_at(report, "stopwatches[name=first].total_ns")));
    expect_between(number_at(report, "stopwatches[name=cpu].total_ns"), 20000000,
                   whole * 101 / 100);
    expect_between(number_at(report, "stopwatches[name=ticks].total_ns"), 19000000,
                   whole * 101 / 100);
}

Test(api, named_stopwatches_are_in_the_report) {
    build_app("api.c");
    check_stopwatches("fd");
    check_stopwatches("fd,clock:monotonic");
}

Test(api, pause_resume_and_snapshot) {
    build_app("api.c");
    expect_text(record("trace", "./app pauses").out, "pause 0\nresume 0\ndump 0\n");
    yajl_val events = events_of("rec");
    expect_text(text_at(events, "events[kind=event].name"), "before;after;later");
    expect_number(count_at(events, "events[kind=resumed]"), 1);
    expect_text(text_at(events, "events[end_unseen=true].name"), "pauses;main");
    expect_text(text_at(events, "events[kind=exit].name"), "pauses;main;resume_inside;pauses;main");
    expect_number(count_at(report_of("rec"), "counters.hidden"), 0);
    expect_text(text_at(events_of("'slow request.prof'"), "events[kind=event].name"),
                "before;after");
    expect_text(text_at(summary_of("'slow request.prof'"), "processes[0].reason"), "took 2 s\\");
    checked_chrome("rec 'slow request.prof'");
}

Test(api, control_functions_answer_or_refuse) {
    build_app("api.c");
    char *text = record("fd,lock", "./app control").out;
    expect_contains(text, "set 0\nget 0 1000.25\nunknown -1\nstatus 0 ");
    expect_contains(text, "bad -1 there is no command \"fly\"");
    expect_contains(text, "stats 0\nothers 0 0 0 0\n");
    expect_text(run_ok("ls rec | wc -l"), "2\n");
    expect_text(folded("rec", "forgotten"), "");
    text = run_ok("./app control");
    expect_contains(text, "status -1 this process is not recording\n");
    expect_contains(text, "others -1 -1 -1 -1\n");
}
