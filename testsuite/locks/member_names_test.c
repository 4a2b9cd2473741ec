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
