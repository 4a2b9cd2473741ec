#include "declared.h"

Test(allocators, each_block_counts_once_at_the_caller) {
    build("allocators", "track/allocators.c", DECLARED);
    struct outcome outcome = record("mem:lost", "./allocators sound");
    expect_number(outcome.status, 0);
    const struct {
        const char *function;
        int64_t total, live;
    } expected[] = {{"make_array", 300, 300},
                    {"fail_to_grow", 0, 0},
                    {"grow", 750, 700},
                    {"free_by_pointer", 11, 0},
                    {"after_jump", 333, 333},
                    {"fill_request", 160, 0},
                    {"fill_session", 72, 64},
                    {"measured", strtol(outcome.out, NULL, 10), strtol(outcome.out, NULL, 10)}};
    const char *total = folded("rec", "MEM_TOTAL"), *live = folded("rec", "MEM_LIVE");
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const char *path = formatted("main;sound;%s", expected[i].function);
        expect_number(folded_total(total, path), expected[i].total);
        expect_number(folded_total(live, path), expected[i].live);
    }
    expect_lacks(total, "heap_");
    expect_lacks(total, "_alloc");
    expect_number(count_at(report_of("rec"), "problems[*]"), 0);

    yajl_val report = record_ok("mem:lost", "./allocators lose");
    expect_text(text_at(report, "problems[kind=lost_memory].function"), "lose");
    expect_between(number_at(report, "counters.MEM_LOST.total"), 90 * 48L, 99 * 48L);

    record_ok("mem:sample=4K", "./allocators many");
    expect_between(charged("MEM_TOTAL", "main;many"), 19900000, 20100000);
}

Test(allocators, cxx_members_templates_and_exceptions) {
    static const char *const levels[] = {"-O0", "-O2 -g"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("members", "track/members.cpp",
              formatted(TRACK "$PROGRAMS/track/members.track -Wall -Wextra %s", levels[i]));
        yajl_val report = record_ok("on,mem", "./members");
        expect_number(count_at(report, "problems[*]"), 0);
        expect_number(number_at(report, "locks[name=Table::guard].locked"), 2);
        expect_number(charged("MEM_TOTAL", "main;use_pool"), 50);
        expect_number(charged("MEM_LIVE", "main;use_pool"), 30);
        expect_number(charged("MEM_LIVE", "main;after_throw"), 333);
        expect_number(charged("MEM_LIVE", "main;use_nodes"), 40);
        expect_number(charged("SESSION_USED", "main;use_sessions"), 3);
        expect_number(charged("SESSION_LIVE", "main;use_sessions"), 1);
    }
}
