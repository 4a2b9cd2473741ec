/* A word that cannot see says so, and never reports zero. */
#include "support/support.h"

static void expect_blind(const char *counter, const char *reason) {
    yajl_val report = report_of("rec");
    cr_expect_null(value_at(report, "counters.%s", counter), "%s has a total", counter);
    expect_contains(text_at(report, "missing[kind=blind].message"), reason);
    expect_contains(run_ok("profplug report rec"), reason);
    expect_contains(run("profplug export --format folded --counter %s rec", counter).err, reason);
    struct outcome check = run("profplug check --limit %s=0 rec", counter);
    expect_number(check.status, 0);
    expect_contains(check.out, "warning: ");
    expect_lacks(check.out, "1 limit");
    check = run("profplug check --strict --limit %s=0 rec", counter);
    expect_number(check.status, 1);
    expect_contains(check.out, reason);
}

static struct outcome record_without_new_code(const char *words, const char *command) {
    build_plain("no_new_code", "interface/no_new_code.c", "");
    struct outcome outcome = record(words, formatted("./no_new_code %s", command));
    if (outcome.status == STATUS_DENIED)
        cr_skip_test("this kernel has no PR_SET_MDWE");
    return outcome;
}

Test(blind_spots, an_allocator_in_the_executable) {
    run_ok("$CC -O2 -fno-builtin $PLUGIN $PROGRAMS/small.c $PROGRAMS/host/bump.c -o small");
    struct outcome outcome = run("mkdir rec && PROFPLUG=lock,mem,out=rec/ ./small");
    expect_contains(outcome.err, "malloc of its own");
    expect_lacks(outcome.err, "MEM_TOTAL");
    expect_blind("MEM_TOTAL", "malloc of its own");
    expect_number(number_at(report_of("rec"), "locks[name=tally_lock].locked"), 3);
    expect_number(count_at(record_ok("lock,control", "./small"), "missing[*]"), 0);
}

Test(blind_spots, calls_in_a_program_built_without_the_plugin) {
    build_plain("small", "small.c", "");
    run_ok("mkdir rec && profplug run -q --words calls -o rec/ ./small");
    expect_blind("CALL_COUNT", "built with the plugin");
}

Test(blind_spots, symbols_in_the_segment_of_libcs_code_are_bound_without_writing_to_code) {
    build("small", "small.c", "");
    build_plain("shared_segment", "host/shared_segment.c", "");
    run_ok("mkdir lib && cp $($CC -print-file-name=libc.so.6) lib && ./shared_segment lib/*");
    int64_t allocated = number_at(record_ok("mem", "./small"), "counters.MEM_TOTAL.total");
    expect_outcome(
        record_without_new_code("on,mem,control", "/usr/bin/env LD_LIBRARY_PATH=lib ./small"),
        run("./small"));
    yajl_val report = report_of("rec");
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;leak");
    expect_number(number_at(report, "locks[name=tally_lock].locked"), 3);
    expect_number(number_at(report, "counters.MEM_TOTAL.total"), allocated);
    expect_number(count_at(report, "missing[kind=*blind]"), 0);
}

Test(blind_spots, an_allocator_whose_symbols_share_a_page_with_its_code) {
    build_plain("libbump.so", "host/bump.c", "-fno-builtin -fPIC -shared -Wl,-z,noseparate-code");
    build("small", "small.c", "-Wl,--no-as-needed -L. -lbump -Wl,-rpath,$PWD");
    expect_between(number_at(record_ok("mem", "./small"), "counters.MEM_TOTAL.total"), 1, 1 << 20);
    expect_outcome(record_without_new_code("mem", "./small"), run("./small"));
    expect_blind("MEM_TOTAL", "could not be made to lead to the wrappers");
}
