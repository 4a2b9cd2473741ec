/* What `check` writes for a CI: suppressions, and SARIF. */
#include "made_recording.h"
#include "reading.h"

#define KINDS "double_close;exit_locked;lost_memory;leak;exec_leak;lock_order;unjoined_thread"

/* It is built from a folder whose name a URI has to escape. */
static void record_faults(const char *prefix, const char *arguments) {
    run_ok("mkdir -p 'my src/tool' && cp $PROGRAMS/program.h 'my src' && "
           "(printf '%s'; cat $PROGRAMS/tool/faults.c) >'my src/tool/faults.c' && "
           "$CC -O2 -pthread $PLUGIN \"$PWD/my src/tool/faults.c\" -o app",
           prefix);
    record_ok("fd,lock,mem:lost", formatted("./app %s", arguments));
}

Test(gating, written_suppressions_clear_what_was_found_and_no_more) {
    record_faults("", "");
    struct outcome first = run("profplug check --write-suppressions known.supp rec");
    expect_number(first.status, 1);
    expect_text(first.err, "profplug: added 7 suppressions to known.supp\n");
    expect_contains(read_file("known.supp"), "\nleak:at main;open_log;open_file\n");
    const char *gate = "profplug check --fail-on all -s known.supp rec";
    expect_contains(run_ok("%s", gate), "no errors (7 suppressed)");
    expect_lacks(run_ok("%s", gate), "not needed");

    record_faults("\\n\\n\\n", "more"); /* every line has moved */
    struct outcome later = run("%s", gate);
    expect_contains(later.out, "2 errors (7 suppressed)");
    expect_contains(later.out, "open_cache");

    run_ok("printf '# mine' >>known.supp");
    expect_contains(run("profplug check --write-suppressions known.supp rec").err, "added 2 ");
    expect_contains(read_file("known.supp"), "# mine\n");
    run_ok("%s", gate);
    expect_contains(run("profplug check --write-suppressions no/such rec").err, "cannot write no/");
    expect_contains(run("profplug check --write-suppressions app rec").err, "not UTF-8 text");
}

Test(gating, any_function_name_can_be_written) {
    static const char *const names[] = {"a;b #c\n", "operator[] *", " {lambda()#1}\xff"};
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    made_open(&made, made_call(&made, made_call(&made, made_call(&made, NULL, 1), 2), 3), 0);
    made_save(&made, "made.prof");
    expect_number(run("profplug check --write-suppressions known.supp made.prof").status, 1);
    run_ok("profplug check -s known.supp made.prof");
}

Test(gating, sarif_has_each_finding_at_its_line) {
    record_faults("", "");
    struct outcome check = run("profplug check --sarif out.sarif -l FD_USED=1 rec");
    expect_outcome(check, run("profplug check -l FD_USED=1 rec"));
    yajl_val sarif = value_at(parse_json(read_file("out.sarif")), "runs[0]");
    expect_text(text_at(sarif, "results[*].ruleId"), KINDS ";limit");
    expect_text(text_at(sarif, "tool.driver.rules[*].id"), KINDS ";limit");
    expect_text(text_at(sarif, "results[*].level"),
                "error;error;error;error;warning;warning;warning;error");
    yajl_val leak = value_at(sarif, "results[ruleId=leak]");
    expect_text(text_at(leak, "locations[0].physicalLocation.artifactLocation.uri"),
                "my%20src/tool/faults.c");
    expect_number(number_at(leak, "locations[0].physicalLocation.region.startLine"),
                  line_in_program("tool/faults.c", "/* the open */"));
    expect_text(
        text_at(leak, "stacks[0].frames[*].location.logicalLocations[0].fullyQualifiedName"),
        "open_file;open_log;main");

    run_ok("echo '*:*' >all; profplug check -s all --sarif out.sarif rec");
    expect_number(count_at(parse_json(read_file("out.sarif")), "runs[0].results[*]"), 0);
    expect_number(run("profplug check --sarif /dev/full rec").status, 2);
}
