/* No output hands a program's control characters to a terminal. */
#include "exports/shop.h"

#include <string.h>

#define CONTROL_SEQUENCE_INTRODUCER "\xc2\x9b"

Test(text, no_output_has_a_raw_control_character) {
    static const char *const commands[] = {
        "report --all",
        "report --json",
        "report --counter FD_USED --callers",
        "diff shop.prof",
        "diff --json shop.prof",
        "stacks --json",
        "events",
        "events --json",
        "events --summary",
        "events --summary --json",
        "slowest 'a*'",
        "slowest --json 'a*'",
        "export --format chrome",
        "export --format folded",
        "export --format html",
        "export --format igprof",
        "export --format prometheus",
    };
    record_shop_with("all,trace");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *output = run_ok("profplug %s shop.prof 2>&1", commands[i]);
        cr_expect(!strpbrk(output, "\033\xff") && !strstr(output, CONTROL_SEQUENCE_INTRODUCER),
                  "%s", commands[i]);
    }
}

Test(text, json_keeps_the_characters_that_it_escapes) {
    const char *name = "\xc3\xa9\x7f" CONTROL_SEQUENCE_INTRODUCER "\xe2\x80\xaez\xe2\x80\xac";
    build("small", "small.c", "");
    run_ok("mv small '%s'", name);
    yajl_val report = record_ok("fd", formatted("'./%s'", name));
    expect_text(text_at(report, "processes[0].program"), name);
    expect_contains(run_ok("profplug report --json rec"),
                    "\"\xc3\xa9\\u007f\\u009b\\u202ez\\u202c\"");
    expect_lacks(run("PROFPLUG=fd './%s'", name).err, CONTROL_SEQUENCE_INTRODUCER);
}
