/* Every scenario on every type of lock, both those that must raise a problem and those that must
   not. */
#include "support/support.h"

enum { MS = 1000000 };

static yajl_val record_scenario(const char *scenario) {
    return record_ok("lock", formatted("./program %s", scenario));
}

static void check_forms(const char *type) {
    int64_t forms = strtol(record("lock", "./program use_every_form").out, NULL, 10);
    yajl_val lock = value_at(report_of("rec"), "locks[name=first]");
    expect_text(text_at(lock, "type"), type);
    expect_number(number_at(lock, "locked"), forms + 1);
    expect_number(number_at(lock, "contended"), 0);
    expect_number(number_at(lock, "try_failed"), 1);
    expect_number(number_at(lock, "timed_out"), forms - 1);
}

static void check_contention(void) {
    yajl_val lock = value_at(record_scenario("keep_another_waiting 150"), "locks[0]");
    expect_text(text_at(lock, "name"), "first");
    expect_number(number_at(lock, "locked"), 2);
    expect_number(number_at(lock, "contended"), 1);
    expect_between(number_at(lock, "wait_ns"), 1, INT64_MAX);
    expect_between(number_at(lock, "longest_hold_ns"), 148 * MS, number_at(lock, "hold_ns"));
    expect_text(text_at(lock, "blame[0].function"), "keep_another_waiting");

    yajl_val report = record_scenario("crowd 5000");
    expect_number(number_at(report, "locks[name=first].locked"), 20000);
    expect_number(count_at(report, "problems[*]"), 0);
}

static const char *kinds_in(yajl_val report, const char *list) {
    return value_at(report, "%s[0]", list) ? text_at(report, "%s[*].kind", list) : "";
}

static void check_problems(void) {
    /* The problems, and after the slash the warnings. */
    static const char *const verdicts[][2] = {{"invert_two", "lock_order/"},
                                              {"invert_three", "lock_order/"},
                                              {"invert_alone", "/lock_order"},
                                              {"invert_under_guard", "/"},
                                              {"forget_guard", "lock_order/"},
                                              {"keep_order", "/"},
                                              {"invert_by_trying", "/"},
                                              {"invert_after_destroying", "/"},
                                              {"end_thread_holding", "exit_locked/"},
                                              {"destroy_held", "destroy_locked/"},
                                              {"unlock_twice", "unlock_not_held/"}};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        yajl_val report = record_scenario(verdicts[i][0]);
        expect_text(formatted("%s: %s/%s", verdicts[i][0], kinds_in(report, "problems"),
                              kinds_in(report, "warnings")),
                    formatted("%s: %s", verdicts[i][0], verdicts[i][1]));
    }
}

static void check_type(const char *type, const char *flags) {
    build("program", "locks/any_type.c", formatted("-rdynamic %s", flags));
    check_forms(type);
    check_contention();
    check_problems();
}

Test(any_type, mutex) {
    check_type("mutex", "");
}

Test(any_type, recursive_mutex) {
    check_type("recursive mutex", "-DVALUE=PTHREAD_MUTEX_RECURSIVE");
}

Test(any_type, error_checking_mutex) {
    check_type("error-checking mutex", "-DVALUE=PTHREAD_MUTEX_ERRORCHECK");
}

Test(any_type, adaptive_mutex) {
    check_type("adaptive mutex", "-DVALUE=PTHREAD_MUTEX_ADAPTIVE_NP");
}

Test(any_type, robust_mutex) {
    check_type("mutex", "-DSETTING=pthread_mutexattr_setrobust -DVALUE=PTHREAD_MUTEX_ROBUST");
}

Test(any_type, priority_inheriting_mutex) {
    check_type("mutex", "-DSETTING=pthread_mutexattr_setprotocol -DVALUE=PTHREAD_PRIO_INHERIT");
}

Test(any_type, c11_mutex) {
    check_type("mutex", "-DC11_MUTEX");
}

Test(any_type, rwlock) {
    check_type("rwlock", "-DRWLOCK");
}

Test(any_type, spinlock) {
    check_type("spinlock", "-DSPINLOCK");
}
