#include "support/support.h"

#define OPTION "-fplugin-arg-profplug-"

static struct outcome compile(const char *options) {
    return run("$CC -O2 -fchecking -I$PROGRAMS $PLUGIN %s $PROGRAMS/plugin/choices.c -o program",
               options);
}

/* The functions that have probes, in order of name. */
static const char *probed_with(const char *options) {
    expect_outcome(compile(options), SILENT_SUCCESS);
    yajl_val report = record_ok("fd,calls", "./program");
    expect_number(number_at(report, "counters.FD_LIVE.total"), 1);
    return run_ok("profplug export --format folded --counter CALL_COUNT rec | "
                  "sed 's/ .*//; s/.*;//' | sort | tr '\\n' ' '");
}

Test(options, functions_are_chosen_by_name_file_and_size) {
    static const char *const choices[][2] = {
        {"", "from_header load main parse_large parse_tiny "},
        {OPTION "'include=parse_*'", "parse_large parse_tiny "},
        {OPTION "'include=main,l?ad'", "load main "},
        {OPTION "include=main " OPTION "include=load", "load main "},
        {OPTION "'include=parse_*' " OPTION "'exclude=*tiny'", "parse_large "},
        {OPTION "'exclude=parse_*,from_*'", "load main "},
        {OPTION "'include-file=*.h'", "from_header "},
        {OPTION "exclude-file=choices.h", "load main parse_large parse_tiny "},
        {OPTION "'exclude-file=*/plugin/*.c'", "from_header "},
        {OPTION "min-size=40", "parse_large "},
        {OPTION "no-probes", ""}};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        expect_text(formatted("%s: %s", choices[i][0], probed_with(choices[i][0])),
                    formatted("%s: %s", choices[i][0], choices[i][1]));
}

Test(options, without_probes_a_leak_still_has_its_function_and_line) {
    expect_number(compile(OPTION "no-probes").status, 0);
    yajl_val leak = value_at(record_ok("fd", "./program"), "descriptors[0]");
    expect_text(text_at(leak, "function"), "load");
    expect_number(number_at(leak, "line"), line_in_program("plugin/choices.c", "open("));
}

Test(options, explain_says_what_was_left_out_and_why) {
    struct outcome outcome = compile("-Werror " OPTION "explain " OPTION "exclude=load");
    expect_number(outcome.status, 0);
    expect_number(occurrences(outcome.err, "no probes in"), 2);
    expect_contains(outcome.err, "‘load’: its name matches exclude");
    expect_contains(outcome.err, "‘opted_out’: it has the attribute no_instrument_function");
}

Test(options, a_bad_option_is_an_error_that_names_it) {
    static const char *const faults[][2] = {{"exlude=x", "exclude-file"},
                                            {"include", "GLOB"},
                                            {"exclude=", "GLOB"},
                                            {"min-size", "NUMBER"},
                                            {"min-size=big", "whole number"},
                                            {"min-size=-1", "whole number"},
                                            {"min-size=99999999999", "whole number"},
                                            {"lto=yes", "no value"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct outcome outcome = compile(formatted(OPTION "%s", faults[i][0]));
        expect_number(outcome.status, 1);
        expect_contains(outcome.err, formatted(OPTION "%.3s", faults[i][0]));
        expect_contains(outcome.err, faults[i][1]);
    }
}

Test(options, another_gcc_is_an_error_that_names_both) {
    const char *version = run_ok("printf %%s $($CC -dumpfullversion)");
    run_ok("sed 's/%s/9%s/g' $BUILD/lib/profplug.so >profplug.so", version, version + 1);
    struct outcome outcome = run("$CC -fplugin=./profplug.so -c $PROGRAMS/small.c");
    expect_number(outcome.status, 1);
    expect_contains(outcome.err, formatted("built for GCC 9%s", version + 1));
    expect_contains(outcome.err, formatted("this is GCC %s", version));
}

/* Clang does no more with it than the loader does here. */
Test(options, a_compiler_that_is_not_gcc_is_told_so) {
    expect_contains(run("LD_PRELOAD=$BUILD/lib/profplug.so env true").err, "not GCC");
}

Test(options, cxx_names_are_source_names_and_can_be_chosen) {
    build("program", "plugin/names.cpp", "");
    yajl_val report = record_ok("fd,lock,calls", "./program");
    const char *calls = folded("rec", "CALL_COUNT");
    expect_number(folded_total(calls, "main;store::cache::fill"), 1);
    expect_number(folded_total(calls, "main;store::cache::operator()"), 1);
    expect_number(folded_total(calls, "main;*store::twice<int>"), 1);
    expect_number(folded_total(calls, "main;*store::twice<double>"), 1);
    expect_number(folded_total(calls, "main;store::cloned"), 1);
    expect_number(folded_total(calls, "*inlined_open*"), 0);
    expect_text(text_at(report, "descriptors[0].stack[*]"), "main;store::load;store::inlined_open");
    expect_contains(text_at(report, "locks[*].name"), "cache::mutex_");

    run_ok("$CXX -O2 -I$PROGRAMS $PLUGIN " OPTION "'include=store::cache::f*' "
           "$PROGRAMS/plugin/names.cpp -o program");
    record_ok("calls", "./program");
    expect_text(folded("rec", "CALL_COUNT"), "store::cache::fill 1\n");
}
