/* The runtime finds most paths in a cache, which must never take one path or line for another. */
#include "support/support.h"

/* Prints the first differences between the program's own account and the recording. `next` is
   inlined, and a static program's libc takes locks outside main. */
static const char *differences(const char *counter) {
    return run_ok("awk '$1 == \"%s\" { sum[$2] += $3 } END { for (p in sum) print p, sum[p] }' "
                  "account | sort > wanted && test $(wc -l < wanted) -gt 200 && "
                  "profplug export --format folded --counter %s rec | "
                  "sed -n 's/;next//; /^main/p' | sort | diff wanted - | head",
                  counter, counter);
}

static void expect_exact_paths(const char *words, bool counts_calls, bool counts_events) {
    record_ok(words, "./program > account");
    if (counts_calls)
        expect_text(differences("CALL_COUNT"), "");
    if (!counts_events)
        return;
    expect_text(differences("LOCK_COUNT"), "");
    expect_text(differences("FD_USED"), "");
    expect_text(differences("MEM_TOTAL"), "");
}

Test(routes, events_keep_to_their_own_paths) {
    build("program", "calls/routes.c", "");
    expect_exact_paths("fd,lock,mem", false, true);
    expect_exact_paths("fd,lock,mem,control", false, true);
    expect_exact_paths("fd,lock,mem,trace", false, true);
}

Test(routes, calls_keep_to_their_own_paths) {
    build("program", "calls/routes.c", "");
    expect_exact_paths("calls", true, false);
    expect_exact_paths("calls,fd,lock,mem", true, true);
    expect_exact_paths("all", true, true);
    expect_exact_paths("all,throttle", true, true);
}

Test(routes, so_do_both_in_a_static_program) {
    run_ok("$CC -O2 -static $PLUGIN $PROGRAMS/calls/routes.c -o program $(profplug libs --static)");
    expect_exact_paths("fd,lock,mem", false, true);
    expect_exact_paths("calls,fd,lock,mem", true, true);
}

Test(routes, an_edited_module_gets_its_new_lines) {
    build("host", "calls/edited.c", "");
    build("before.so", "calls/edited.c", "-shared -fPIC -DLINE=100");
    build("after.so", "calls/edited.c", "-shared -fPIC -DLINE=101");
    yajl_val report = record_ok("fd", "./host before.so after.so");
    expect_text(text_at(report, "descriptors[*].line"), "100;100;100;101;101;101");
}

Test(routes, a_call_after_an_unseen_jump_is_not_taken_for_one_nearby) {
    build("program", "calls/unseen_jump.c", "-fno-toplevel-reorder");
    record_ok("calls:fn=probed_*", "./program");
    const char *calls = folded("rec", "CALL_COUNT");
    expect_number(folded_total(calls, "probed_leaf"), 50);
    expect_number(folded_total(calls, "probed_jumper;probed_leaf"), 50 * 16);
}
