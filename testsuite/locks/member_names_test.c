#include "support/support.h"

static void check_names(const char *flags) {
    static const char *const names[] = {
        "Account::guard",   "Queue::front",       "Table::readers",
        "Shard::own",       "Sharded::stripes??", "Database::mutex_",
        "Connection::lock", "app::ring?1?",       "app::state.again",
    };
    build("names", "locks/member_names.cpp", flags);
    yajl_val report = record_ok("lock", "./names");
    expect_number(count_at(report, "locks[*]"), COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect(count_at(report, "locks[name=%s]", names[i]) == 1, "no %s among %s", names[i],
                  text_at(report, "locks[*].name"));
}

Test(member_names, optimised) {
    check_names("-O2");
}

Test(member_names, unoptimised) {
    check_names("-O0");
}

Test(member_names, taken_together) {
    write_file("both.cpp",
               "#include <mutex>\n"
               "struct Purse { long coins; std::mutex clasp; };\n"
               "void pay(Purse &a, Purse &b) { std::scoped_lock l(a.clasp, b.clasp); }\n"
               "int main() { Purse *two = new Purse[2]; pay(two[0], two[1]); }\n");
    run_ok("$CXX -std=c++17 -pthread $PLUGIN both.cpp -o both");
    expect_number(number_at(record_ok("lock", "./both"), "locks[name=Purse::clasp].locked"), 2);
}

Test(member_names, variables_that_a_lambda_or_a_coroutine_keeps) {
    static const char *const levels[] = {"-O0", "-O2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("kept", "locks/kept_variables.cpp", formatted("-std=c++20 %s", levels[i]));
        yajl_val report = record_ok("lock", "./kept");
        expect_number(number_at(report, "locks[name=captured].locked"), 1);
        expect_number(number_at(report, "locks[name=suspended].locked"), 1);
    }
}

/* GCC works the queue's lock out twice, before the loop and at its end. */
Test(member_names, at_the_top_of_a_workers_loop) {
    build("indexer", "../bench/workloads/indexer.cc", "-O2");
    expect_number(count_at(record_ok("lock", "./indexer"), "locks[name=*queue::lock]"), 1);
}

Test(member_names, a_choice_of_two_members_takes_the_name_of_neither) {
    write_file("choice.cpp",
               "#include <mutex>\n"
               "struct Gate { long turns; std::mutex in, out; };\n"
               "int main(int count, char **) {\n"
               "    Gate *gate = new Gate;\n"
               "    std::lock_guard<std::mutex> hold(count > 1 ? gate->in : gate->out);\n"
               "}\n");
    run_ok("$CXX -O2 -pthread $PLUGIN choice.cpp -o choice");
    expect_text(text_at(record_ok("lock", "./choice"), "locks[*].name"), "lock in main");
}

Test(member_names, a_mutex_that_lock_contended_first_meets_in_a_condition_wait) {
    build("mailbox", "locks/mailbox.c", "");
    yajl_val report = record_ok("lock:contended", "./mailbox");
    expect_between(number_at(report, "locks[name=mailbox?guard].contended"), 1, 3);
}

Test(member_names, conditions_in_a_wrapper_that_points_to_its_mutex) {
    static const char *const levels[] = {"-O0", "-O2", "-Os -flto"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("conditions", "locks/wrapped_conditions.cpp", levels[i]);
        yajl_val report = record_ok("lock", "./conditions");
        expect_number(number_at(report, "conditions[name=Queue::not_empty].waits"), 1);
        expect_number(number_at(report, "conditions[name=Queue::not_full].waits"), 2);
        expect_number(number_at(report, "conditions[name=Journal::flushed].waits"), 3);
        expect_number(number_at(report, "conditions[name=Journal::rotated].waits"), 4);
    }
}
