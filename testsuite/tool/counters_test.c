/* Counters that describe themselves, and the light forms of `lock` and `mem`. */
#include "made_recording.h"
#include "reading.h"

enum { MS = 1000000, NEW_RESOURCE = 9 };

static void make_new_counters(const char *path, int64_t bytes) {
    struct made made = made_start(SECOND);
    made_counter(&made, "GPU_SENT", NEW_RESOURCE, PP_UNIT_BYTES, PP_COUNTER_SUM)->description =
        made_string(&made, "Sent to the\nGPU");
    made_counter(&made, "GPU_LIVE", NEW_RESOURCE, PP_UNIT_BYTES, PP_COUNTER_LEVEL);
    made_counter(&made, "GPU_MAX", NEW_RESOURCE, PP_UNIT_BYTES, PP_COUNTER_MAXIMUM);
    struct pp_node *node = MADE_PATH(&made, made_site(&made, "upload", 12));
    made_tally(&made, node, NEW_RESOURCE, bytes)->largest = 512;
    struct pp_gauge *gauge = MADE_RECORD(&made, PP_GAUGE, pp_gauge);
    *gauge = (struct pp_gauge){gauge->record, made_ref(&made, node), NEW_RESOURCE, 1,
                               .level = {100, 700}};
    made_save(&made, path);
}

Test(counters, one_that_the_tool_never_heard_of_appears_everywhere) {
    make_new_counters("a.prof", 1024);
    make_new_counters("b.prof", 3072);
    yajl_val report = report_of("a.prof b.prof");
    expect_number(number_at(report, "counters.GPU_SENT.total"), 4096);
    expect_number(number_at(report, "counters.GPU_LIVE.peak"), 1400);
    expect_number(number_at(report, "counters.GPU_MAX.total"), 512);
    expect_text(text_at(report, "processes[*].counters.GPU_SENT.total"), "1024;3072");
    expect_number(count_at(report, "missing[kind=partial]"), 0);
    expect_contains(screen_of("report a.prof"), "GPU_LIVE: 100 B, at most 700 B at once\n");
    expect_contains(screen_of("report -c GPU_SENT b.prof"), " 3.0 KiB 3.0 KiB 1 upload app.c:10\n");
    expect_contains(screen_of("diff a.prof b.prof"), "GPU_SENT: +2.0 KiB\n");
    expect_number(run("profplug check --limit GPU_SENT=2KiB b.prof").status, 1);
    expect_text(folded("a.prof", "GPU_SENT"), "upload 1024\n");
    expect_contains(run_ok("profplug export -f igprof a.prof"), "=(GPU_MAX):(1,512,");
    expect_contains(run_ok("profplug export -f html a.prof"), "\"name\":\"GPU_SENT\"");
    run_ok("profplug export -f pprof a.prof | zcat | grep -aq GPU_SENT");
    char *metrics = run_ok("profplug export -f prometheus a.prof");
    expect_contains(metrics, "profplug_gpu_sent_bytes_total{program=\"app\"} 1024\n");
    expect_lacks(metrics, "\nGPU");
}

Test(counters, an_estimate_is_called_one_in_every_output) {
    struct made made = made_start(SECOND);
    made.header->words |= PP_WORD_MEM_SAMPLE;
    /* As after `mem` gave way to `mem:sample`. */
    made_counter(&made, "MEM_TOTAL", PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_SUM);
    made_counter(&made, "MEM_TOTAL", PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_SUM)->is_estimate = true;
    made_tally(&made, MADE_PATH(&made, made_site(&made, "grow", 12)), PP_HEAP, 1 << 20);
    made_save(&made, "made.prof");
    yajl_val report = report_of("made.prof");
    expect_number(number_at(report, "counters.MEM_TOTAL.total"), 1 << 20);
    expect_text(text_at(report, "counters.MEM_TOTAL.estimated"), "true");
    static const char *const commands[] = {
        "report",           "diff made.prof",   "check -l MEM_TOTAL=1", "export -f html",
        "export -f folded", "export -f igprof", "export -f prometheus"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        expect_contains(run("profplug %s made.prof 2>&1", commands[i]).out,
                        "estimated from samples");
    expect_number(run("profplug check --strict made.prof").status, 0);
}

static struct made start_light(void) {
    struct made made = made_start(SECOND);
    made.header->words = made.header->counting = PP_WORD_LOCK_CONTENDED;
    return made;
}

Test(counters, contended_locks_show_waits_and_no_zeros) {
    struct made made = start_light();
    struct pp_lock *lock = made_lock(&made, "big", PP_LOCK_MUTEX);
    struct pp_lock_use *wait =
        made_use(&made, lock, PP_EXCLUSIVE, MADE_PATH(&made, made_site(&made, "get", 12)));
    lock->totals.contended = wait->contended = 2;
    lock->totals.wait = wait->wait = 30 * MS;
    lock->totals.longest_wait = 20 * MS;
    made_use(&made, lock, PP_EXCLUSIVE, MADE_PATH(&made, made_site(&made, "rebuild", 27)))->blame =
        30 * MS;
    made_save(&made, "made.prof");
    char *screen = screen_of("report --locks made.prof");
    expect_contains(screen, "waited 30 ms: 2 contended\n held by 30 ms rebuild app.c:27\n");
    expect_contains(screen, "CONTENDED WAIT MAX LOCK\n 2 30 ms 20 ms big\n");
    yajl_val report = report_of("made.prof");
    expect_number(number_at(report, "counters.LOCK_CONTENDED.total"), 2);
    expect_number(count_at(report, "counters.LOCK_HOLD"), 0);
    cr_expect(YAJL_IS_NULL(value_at(report, "locks[name=big].locked")));
    expect_refusal("profplug report --sort hold made.prof", "with `lock` in PROFPLUG");
    expect_number(run("profplug check made.prof").status, 0);
}

/* The holder that a wait saw as it began may have let go since, so it makes no cycle. */
Test(counters, contended_locks_deadlock_only_by_what_waiters_hold) {
    for (int lists_holds = 0; lists_holds < 2; lists_holds++) {
        struct made made = start_light();
        struct pp_lock *locks[] = {made_lock(&made, "a", PP_LOCK_MUTEX),
                                   made_lock(&made, "b", PP_LOCK_MUTEX)};
        for (int i = 0; i < 2; i++) {
            struct pp_thread *thread = made_thread(&made, 101 + i);
            made_wait(&made, thread, locks[1 - i], PP_EXCLUSIVE, 1);
            thread->awaited_holder = 102 - i;
            if (lists_holds)
                made_hold(&made, thread, locks[i], PP_EXCLUSIVE, 0);
        }
        made_save(&made, "made.prof");
        expect_number(run("profplug check made.prof").status, lists_holds);
        expect_contains(screen_of("stacks made.prof"), "held by thread 102");
    }
}
