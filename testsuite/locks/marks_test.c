#include "support/support.h"

static void build_program(void) {
    build("program", "locks/marks.c", "-rdynamic");
}

TestSuite(marks, .init = build_program);

static yajl_val record_innocent(const char *scenario, const char *lock, int64_t locked) {
    yajl_val report = record_ok("lock", formatted("./program %s", scenario));
    expect_number(count_at(report, "problems[*]"), 0);
    expect_number(count_at(report, "warnings[message=one thread*]"), 0);
    expect_number(count_at(report, "warnings[message=a new lock*]"), 0);
    expect_number(number_at(report, "locks[name=%s].locked", lock), locked);
    return report;
}

Test(marks, a_copy_is_another_lock) {
    record_innocent("copy", "account.lock", 24);
}

Test(marks, a_lock_moves_with_realloc) {
    record_innocent("grow", "account.lock", 16);
}

Test(marks, locks_that_change_places_leave_their_order_behind) {
    record_innocent("swap", "account.lock", 16);
}

Test(marks, a_lock_that_comes_back_is_not_what_lay_there_meanwhile) {
    yajl_val report = record_innocent("come_back", "*", 14);
    expect_number(number_at(report, "conditions[*].waits"), 1);
}

Test(marks, a_variable_set_to_its_initialiser_keeps_its_figures_but_not_its_order) {
    record_innocent("reassign", "first", 8);
}

Test(marks, a_new_lock_does_not_get_the_order_of_an_unmarked_one) {
    for (int kind = 0; kind < 3; kind++)
        record_innocent(formatted("replace_unmarked %d", kind), "first", 2);
    record_innocent("replace_shared_rwlock", "first", 2);
}

Test(marks, a_forked_child_does_not_follow_its_parents_marks) {
    struct outcome outcome = record("lock", "./program inherit");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    yajl_val child = report_of(formatted("rec/*%s.prof", outcome.out));
    expect_text(text_at(child, "locks[*].locked"), "20;20;20");
    yajl_val both = report_of("rec");
    expect_number(count_at(both, "problems[*]"), 0);
    expect_number(number_at(both, "locks[name=table].locked"), 27);
    expect_number(number_at(both, "locks[name=first].locked"), 27);
    expect_number(number_at(both, "locks[name=second].locked"), 28);
}

Test(marks, the_mark_of_another_process_does_not_end_a_lock) {
    yajl_val report = record_ok("lock", "./program take_turns");
    expect_text(text_at(report, "warnings[*].kind"), "lock_order");
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), 6);
}
