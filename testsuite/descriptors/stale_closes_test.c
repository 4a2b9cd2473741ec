#include "support/support.h"

Test(stale_closes, the_culprit_is_the_close_that_was_meant_for_an_earlier_life) {
    static const char *const culprits[][2] = {
        {"same_line", "same_line;close_client"},
        {"through_helpers", "through_helpers;end_client;close_any"},
        {"other_line", "other_line;load"},
        {"lives_between 1", "lives_between;close_client"},
        {"other_thread", "time_out;close_client"}};
    build("program", "descriptors/closes.c", "-rdynamic -O1");
    for (size_t i = 0; i < COUNT_OF(culprits); i++) {
        yajl_val report = record_ok("fd", formatted("./program %s", culprits[i][0]));
        expect_text(text_at(report, "problems[*].kind"), "double_close");
        yajl_val step = value_at(report, "problems[0].steps[what=closed again]");
        expect_contains(text_at(step, "stack[*]"), culprits[i][1]);
        expect_text(text_at(report, "problems[0].line"), text_at(step, "line"));
    }
}

Test(stale_closes, an_earlier_life_does_not_shift_the_blame_for_a_plain_double_close) {
    static const char *const scenarios[] = {"plain_after_another_life",
                                            "plain_after_the_usual_closer 1"};
    build("program", "descriptors/closes.c", "-rdynamic -O1");
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        yajl_val report = record_ok("fd", formatted("./program %s", scenarios[i]));
        expect_text(text_at(report, "problems[*].function"), "close_journal");
        expect_text(text_at(report, "problems[0].message"), "descriptor 3 was closed twice");
    }
}
