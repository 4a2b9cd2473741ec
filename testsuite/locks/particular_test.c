#include "support/support.h"

enum { MS = 1000000 };

static void build_program(void) {
    build("program", "locks/particular.c", "-rdynamic");
}

TestSuite(particular, .init = build_program);

static yajl_val record_innocent(const char *scenario, int64_t locked) {
    yajl_val report = record_ok("lock", formatted("./program %s", scenario));
    expect_number(count_at(report, "problems[*]"), 0);
    expect_number(number_at(report, "counters.LOCK_COUNT.total"), locked);
    return report;
}

Test(particular, changes_of_owner_and_the_first_use_are_kept) {
    yajl_val lock = value_at(record_innocent("change_owner", 4), "locks[name=mutex]");
    expect_number(number_at(lock, "changed"), 2);
    expect_contains(text_at(lock, "first_use.file"), "particular.c");
}

Test(particular, readers_do_not_contend) {
    yajl_val report = record_innocent("share", 5);
    expect_number(number_at(report, "lock_classes[name=rwlock].shared.locked"), 5);
    expect_number(number_at(report, "locks[name=rwlock].contended"), 0);
}

Test(particular, a_condition_wait_locks_again_and_is_not_hold_time) {
    yajl_val report = record_innocent("wait_in_vain", 3);
    expect_number(number_at(report, "conditions[name=condition].timed_out"), 2);
    int64_t waited = number_at(report, "conditions[name=condition].wait_ns");
    expect_between(waited, 100 * MS, INT64_MAX);
    expect_between(number_at(report, "locks[name=mutex].hold_ns"), 0, waited / 2);
    expect_number(number_at(report, "locks[name=mutex].timed_out"), 0);
}

Test(particular, c11_conditions_count_too) {
    yajl_val report = record_innocent("wait_in_c11", 4);
    expect_number(number_at(report, "conditions[name=c11_condition].waits"), 2);
}

Test(particular, a_dead_owner_hands_the_lock_on) {
    yajl_val report = record_ok("lock", "./program inherit_from_the_dead");
    expect_number(number_at(report, "locks[name=mutex].locked"), 3);
    expect_text(text_at(report, "problems[*].kind"), "exit_locked");
}

Test(particular, refusals_reach_the_program_and_take_no_lock) {
    run_ok("./program get_errors");
    expect_number(number_at(record_ok("lock", "./program get_errors"), "counters.LOCK_COUNT.total"),
                  2);
}

Test(particular, processes_share_a_mutex) {
    record_innocent("share_between_processes 20000", 40000);
}

Test(particular, a_thread_holds_a_thousand_locks) {
    record_innocent("hold_many 1000", 1000);
}

Test(particular, a_long_cycle_is_found) {
    expect_text(text_at(record_ok("lock", "./program lock_in_a_ring 500"), "warnings[*].kind"),
                "lock_order");
}

Test(particular, random_orders_have_a_warning_exactly_when_they_have_a_cycle) {
    int cyclic = 0;
    for (int seed = 1; seed <= 40; seed++) {
        bool has_cycle = *record("lock", formatted("./program nest_at_random %d", seed)).out == '1';
        bool has_warning = count_at(report_of("rec"), "warnings[kind=lock_order]") > 0;
        cr_expect(has_warning == has_cycle, "seed %d", seed);
        cyclic += has_cycle;
    }
    expect_between(cyclic, 5, 35);
}

Test(particular, a_dense_order_is_checked_in_full) {
    yajl_val report = record_ok("lock", "./program transfer 300");
    expect_text(text_at(report, "warnings[*].kind"), "lock_order");
    expect_lacks(run_ok("profplug report rec"), "left out");
}

Test(particular, edges_of_dead_locks_are_reused_and_the_others_kept) {
    long grown_kib = strtol(record("lock", "./program nest_briefly 400").out, NULL, 10);
    expect_between(grown_kib, 0, 8 << 10);
    expect_text(text_at(report_of("rec"), "warnings[*].kind"), "lock_order");
}
