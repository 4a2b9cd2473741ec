#include "exports/shop.h"

#include <math.h>
#include <string.h>

#define QUOTED                                                                                     \
    "a\\\"b';c)\\\\d</script><!--<script><i "                                                      \
    "id=x>\\\\x0a\\\\x1b[2J\\\\xff\xc3\xa9{}=,\\\\xc2\\\\x9b"

/* promtool lets a repeated series pass, though Prometheus would drop it. */
static char *checked_metrics(const char *arguments) {
    run_ok("profplug export --format prometheus -o metrics %s", arguments);
    expect_outcome(run("promtool check metrics <metrics"), ((struct outcome){0, "", ""}));
    expect_text(run_ok("grep -v '^#' metrics | sed 's/ [^ ]*$//' | sort | uniq -d"), "");
    return read_file("metrics");
}

/* The sum of a metric's series whose line has `part`. Seconds come back as nanoseconds. */
static int64_t sum_of(const char *metrics, const char *name, const char *part) {
    const char *start = formatted("\nprofplug_%s{", name);
    int64_t sum = 0;
    cr_assert(strstr(metrics, start), "no %s", name);
    for (const char *at = metrics; (at = strstr(at, start)); at++) {
        const char *line = formatted("%.*s", (int)strcspn(at + 1, "\n"), at + 1);
        if (strstr(line, part))
            sum += llround(strtod(strrchr(line, ' '), NULL) * (strstr(name, "seconds") ? 1e9 : 1));
    }
    return sum;
}

static void expect_totals(const char *metrics, yajl_val report) {
    static const char *const pairs[][2] = {
        {"fd_used_total", "FD_USED.total"},
        {"fd_live", "FD_LIVE.total"},
        {"fd_live_peak", "FD_LIVE.peak"},
        {"site_fd_live", "FD_LIVE.total"},
        {"lock_count_total", "LOCK_COUNT.total"},
        {"class_locked_total", "LOCK_COUNT.total"},
        {"lock_contended_total", "LOCK_CONTENDED.total"},
        {"class_contended_total", "LOCK_CONTENDED.total"},
        {"lock_wait_seconds_total", "LOCK_WAIT.total"},
        {"class_wait_seconds_total", "LOCK_WAIT.total"},
        {"lock_hold_seconds_total", "LOCK_HOLD.total"},
        {"class_hold_seconds_total", "LOCK_HOLD.total"},
        {"lock_blame_seconds_total", "LOCK_BLAME.total"},
        {"class_blame_seconds_total", "LOCK_BLAME.total"},
        {"call_count_total", "CALL_COUNT.total"},
        {"call_time_seconds_total", "CALL_TIME.total"},
        {"perf_ticks_total", "PERF_TICKS.total"},
        {"mem_total_bytes_total", "MEM_TOTAL.total"},
        {"mem_live_bytes", "MEM_LIVE.total"},
        {"mem_live_peak_bytes", "MEM_LIVE.peak"},
        {"mem_max_bytes", "MEM_MAX.total"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        expect_number(sum_of(metrics, pairs[i][0], ""),
                      number_at(report, "counters.%s", pairs[i][1]));
}

Test(prometheus, metrics_pass_promtool_and_have_the_reports_totals) {
    yajl_val report = record_shop();
    char *metrics = checked_metrics("shop.prof");
    expect_totals(metrics, report);
    expect_number(sum_of(metrics, "site_fd_live", formatted("line=\"%ld\"", shop_line("the leak"))),
                  9);
    expect_number(sum_of(metrics, "site_fd_live", "function=\"" QUOTED "\""), 3);
    expect_number(sum_of(metrics, "class_locked_total", "lock=\"" QUOTED "_lock\""), 3);
    expect_number(sum_of(metrics, "own_value", "name=\"" QUOTED "\""), -2);
    expect_number(sum_of(metrics, "own_value", "name=\"sold\""), 7);
    const char *watch = "name=\"trading\",clock=\"wall\"";
    expect_number(sum_of(metrics, "stopwatch_laps_total", watch), 2);
    expect_number(sum_of(metrics, "stopwatch_seconds_total", watch),
                  number_at(report, "stopwatches[0].total_ns"));
    expect_number(sum_of(metrics, "problems", ""), 0);
    expect_lacks(checked_metrics("--counter FD_LIVE shop.prof"), "profplug_lock");

    write_file("twice.c", "#include <unistd.h>\n"
                          "int main(void) { int fd = dup(1); close(fd); return !close(fd); }\n");
    build("twice", formatted("%s/twice.c", getenv("SCRATCH")), "");
    run_ok("export PROFPLUG=all,quiet; ./twice; ./twice");
    metrics = checked_metrics("*.prof");
    expect_totals(metrics, report_of("*.prof"));
    expect_number(sum_of(metrics, "problems", "double_close"), 2);
    expect_number(sum_of(metrics, "processes", "exited"), 3);
    expect_contains(metrics, "kind=\"lock_order\"} 0");

    /* A kind that the words cannot see has no series, since a zero would be a claim. */
    run_ok("PROFPLUG=light,quiet,out=light.data ./twice");
    metrics = checked_metrics("light.data");
    expect_contains(metrics, "kind=\"deadlock\"} 0");
    expect_lacks(metrics, "kind=\"lock_order\"");
    expect_lacks(metrics, "kind=\"lost_memory\"");
}
