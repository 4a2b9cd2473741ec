/* Which cycles of lock orders are problems, which are warnings, and which are nothing. */
#include "support/support.h"

#include <string.h>

static const char *const verdicts[][2] = {
    {"second_thread_repeats_an_order", "problem"},
    {"different_guards", "problem"},
    {"one_guard_of_two_stays", ""},
    {"writer_guards_against_reader", ""},
    {"readers_guard_nothing", "problem"},
    {"long_cycle_beside_a_guarded_one", "problem"},
    {"deep_nesting_under_a_lock_of_its_own", "problem"},
    {"publish 1", "a new lock is first taken out of order"},
    {"publish 2", "problem"},
    {"first_locked_by_a_stranger", "problem"},
    {"classes", "classes of locks are taken in conflicting orders"},
    {"classes_of_one_name", "classes of locks are taken in conflicting orders"},
    {"classes_and_then_instances", "problem"},
    {"guarded_classes", ""},
    {"pairs_within_a_class", ""},
};

static void check_verdicts(const char *launcher) {
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        yajl_val report = record_ok("lock", formatted("%s ./program %s", launcher, verdicts[i][0]));
        char *got = formatted(
            "%s%s", count_at(report, "problems[*]") ? "problem" : "",
            value_at(report, "warnings[0]") ? text_at(report, "warnings[*].message") : "");
        got[strcspn(got, ":")] = '\0';
        expect_text(formatted("%s: %s", verdicts[i][0], got),
                    formatted("%s: %s", verdicts[i][0], verdicts[i][1]));
        expect_between(count_at(report, "problems[*]") + count_at(report, "warnings[*]"), 0, 1);
    }
}

Test(orders, each_excuse_holds_only_while_it_is_true) {
    build("program", "locks/orders.c", "-rdynamic");
    check_verdicts("");
}

Test(orders, the_same_with_no_plugin) {
    build_plain("program", "locks/orders.c", "-rdynamic -g");
    check_verdicts("LD_PRELOAD=$BUILD/lib/libprofplug.so");
}

Test(orders, a_problem_is_found_exactly_where_a_full_search_finds_a_hang) {
    build("program", "locks/orders.c", "-rdynamic");
    int hanging = 0;
    for (int seed = 1; seed <= 40; seed++) {
        bool hangs = *record("lock", formatted("./program gates_at_random %d", seed)).out == '1';
        cr_expect((count_at(report_of("rec"), "problems[*]") > 0) == hangs, "seed %d", seed);
        hanging += hangs;
    }
    expect_between(hanging, 5, 35);
}

Test(orders, hand_over_hand_locking_is_suppressed_as_the_manual_says) {
    build("program", "locks/orders.c", "-rdynamic");
    record_ok("lock", "./program hand_over_hand");
    expect_number(run("profplug check rec").status, 1);
    run_ok("grep lock_order:walk_list $SOURCE/docs/checks.md >known.supp");
    expect_contains(run_ok("profplug check -s known.supp rec"), "no errors (1 suppressed)");
}
