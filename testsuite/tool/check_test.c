#include "made_recording.h"
#include "reading.h"

static void record_leaks(void) {
    build("server", "tool/server.c", "");
    record_ok("fd", "printf '\\n\\n\\n' | ./server");
}

static struct outcome check_with(const char *suppressions) {
    write_file("known.supp", suppressions);
    return run("profplug check --suppressions known.supp rec");
}

Test(check, a_leak_fails_with_its_line) {
    record_leaks();
    struct outcome check = run("profplug check rec");
    expect_number(check.status, 1);
    expect_contains(check.out, formatted("/%s: error: 4 descriptors leaked",
                                         source_line("server.c", "open_file", "open(")));
}

Test(check, misuse_fails_and_a_clean_run_passes) {
    build("app", "tool/descriptor_misuse.c", "");
    record_ok("fd,lock", "./app once");
    expect_text(run_ok("profplug check rec"),
                "profplug: no errors in 1 process; checked descriptors, locks\n");
    run_ok("mv rec clean");
    record_ok("fd,lock", "./app twice");
    expect_number(check_with("leak:clean_up\n").status, 1);
    expect_number(check_with("double_close:clean_up\n").status, 0);
    expect_contains(screen_of("diff clean rec"), "New problems: 1");
    expect_lacks(screen_of("diff rec rec"), "New problems");
    record_ok("calls", "./app once");
    expect_contains(run("profplug check rec").err, "nothing to check");
}

Test(check, suppressions_match_one_descriptor_at_a_time) {
    record_leaks();
    expect_contains(check_with("leak:open_log\n").out, "error: 3 descriptors leaked");
    expect_contains(check_with("leak:*.html\n").out, "error: 1 descriptor leaked");
    expect_contains(check_with("leak:erver.c\n").out, "known.supp:1: note: this suppression");
    expect_number(check_with("leak:tool/server.c\n").status, 0);
    expect_number(
        check_with(formatted("*:%s\n", source_line("server.c", "open_file", "open("))).status, 0);
}

Test(check, a_suppression_file_reads_the_same_however_it_was_saved) {
    static const char *const variants[] = {
        "leak:open_log\r\nleak:load_*\r\n",
        "leak:open_log\rleak:load_*",
        "\xef\xbb\xbfleak:open_log\nleak:load_*",
        "# known\n\n  LEAK : open_log\t\n \t\r\nleak:load_*   # for now\n\n",
    };
    record_leaks();
    struct outcome clean = check_with("leak:open_log\nleak:load_*\n");
    expect_number(clean.status, 0);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        expect_outcome(check_with(variants[i]), clean);

    expect_contains(check_with("\r\nleek:open_log\n").err, "known.supp:2: there is no kind 'leek'");
    expect_contains(check_with("open_log\n").err, "known.supp:1: expected KIND:PATTERN");
    expect_number(check_with("leak:\n").status, 2);
    expect_contains(run("echo leak:x | iconv -t UTF-16 >wide; profplug check -s wide rec").err,
                    "UTF-16");
}

static int status_of(const char *options) {
    return run("profplug check %s made.prof", options).status;
}

Test(check, limits_and_leniency) {
    static const char *const names[] = {"main"};
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    struct pp_node *node = made_call(&made, NULL, 1);
    node->own_ticks = 1500000;
    made_open(&made, node, 0);
    made.header->descriptors.peak = 9;
    made.header->losses[PP_LOSS_LOCKS] = 3;
    made_save(&made, "made.prof");

    expect_number(status_of(""), 1);
    expect_number(status_of("--allow-startup"), 0);
    expect_number(status_of("--allow-startup --strict"), 1);
    expect_number(status_of("--allow-startup -l CALL_TIME=1.5ms -l FD_LIVE.peak=9"), 0);
    expect_number(status_of("--allow-startup -l FD_LIVE.peak=8"), 1);
    expect_contains(run("profplug check -l call_time=1499us made.prof").out,
                    "app.c:10: error: call_time is 1.5 ms, past its limit of 1499us [limit]\n");
    expect_number(status_of("-l MEM_LIVE=1"), 2);
    expect_number(status_of("-l CALL_TIME=soon"), 2);
    expect_number(status_of("-l NOTHING=1"), 2);
}

Test(check, a_bad_limit_is_refused_before_any_finding) {
    record_leaks();
    struct outcome check = run("profplug check --limit FD_LIVE=few rec");
    expect_number(check.status, 2);
    expect_text(check.out, "");
}

Test(check, a_peak_points_at_the_line_that_made_it) {
    static const char *const names[] = {"keeps_one", "bursts"};
    struct made made = made_start(SECOND);
    made_functions(&made, names, COUNT_OF(names));
    made_open(&made, made_call(&made, NULL, 1), 0);
    struct pp_gauge *gauge = MADE_RECORD(&made, PP_GAUGE, pp_gauge);
    gauge->node = made_ref(&made, made_call(&made, NULL, 2));
    gauge->resource = PP_DESCRIPTORS;
    gauge->level.peak = 499;
    made.header->descriptors.peak = 500;
    made_save(&made, "made.prof");
    expect_contains(run("profplug check -l FD_LIVE.peak=100 made.prof").out,
                    "app.c:20: note: 499 at its own peak: bursts");
}

Test(check, the_largest_block_is_not_a_sum_of_smaller_ones) {
    static const char *const names[] = {"left", "right", "helper", "big"};
    struct made made = made_start(SECOND);
    made.header->words |= PP_WORD_MEM;
    made_functions(&made, names, COUNT_OF(names));
    for (uint32_t caller = 1; caller <= 2; caller++)
        made_tally(&made, made_call(&made, made_call(&made, NULL, caller), 3), PP_HEAP, 600);
    made_tally(&made, made_call(&made, NULL, 4), PP_HEAP, 900);
    made_save(&made, "made.prof");
    expect_contains(run("profplug check -l MEM_MAX=800 made.prof").out, "note: 900 B of it: big");
}
