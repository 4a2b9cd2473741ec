/* Reads profiles with Go's pprof. */
#include "exports/shop.h"
#include "model/paths.h"

#include <string.h>

static char *pprof(const char *arguments) {
    struct outcome outcome =
        run("$(ls /usr/lib/go*/pkg/tool/*/pprof | tail -n 1) -nodefraction=0 %s", arguments);
    cr_assert(outcome.status == 0 && !*outcome.err, "pprof %s: %s", arguments, outcome.err);
    return outcome.out;
}

/* Asking for the counter's own unit keeps every digit. */
static int64_t total_of(const char *counter, const char *unit) {
    char *top = pprof(formatted("-top -sample_index=%s -unit=%s shop.pb.gz", counter, unit));
    const char *total = strstr(top, "% of ");
    cr_assert(total, "%s", top);
    return strtol(total + strlen("% of "), NULL, 10);
}

Test(pprof, reads_the_reports_totals_with_units_lines_and_inline_frames) {
    yajl_val report = record_shop(), counters = value_at(report, "counters");
    run_ok("profplug export --format pprof -o shop.pb.gz shop.prof && gzip -t shop.pb.gz");
    char *raw = pprof("-raw shop.pb.gz");
    for (size_t i = 0; i < SHOP_COUNTERS; i++) {
        const char *name = counters->u.object.keys[i];
        bool is_time =
            strstr("LOCK_WAIT LOCK_HOLD LOCK_BLAME CALL_TIME CPU_SYSTEM WALL_TIME", name);
        const char *unit = is_time ? "nanoseconds" : name[0] == 'M' ? "bytes" : "count";
        expect_contains(raw, formatted("%s/%s", name, unit));
        if (i != COUNTER_MEM_MAX) /* pprof can only add */
            expect_number(total_of(name, unit), number_at(counters, "%s.total", name));
    }
    expect_contains(pprof("-traces -sample_index=MEM_MAX -unit=B shop.pb.gz"), "4096B   stock\n");
    expect_contains(pprof("-top -sample_index=MEM_MAX shop.pb.gz"),
                    "MEM_MAX is 4.0 KiB; pprof's totals");
    expect_number(total_of("cpu", "ns"),
                  number_at(counters, "PERF_TICKS.total") * number_at(report, "sample_ns"));
    expect_number(total_of("sold", "count"), 7);
    expect_number(total_of("own.FD_USED", "count"), 1000);
    expect_number(total_of("own.cpu", "count"), 11);

    run_ok("profplug export --format pprof --counter FD_LIVE shop.prof >live.pb.gz");
    char *traces = pprof("-traces -lines live.pb.gz");
    const char *file = formatted("%s/exports/shop.c", getenv("PROGRAMS"));
    expect_contains(traces, "Type: FD_LIVE\n");
    expect_contains(traces,
                    formatted("9   open_inline %s:%ld (inline)\n             stock %s:%ld\n", file,
                              shop_line("the leak"), file, shop_line("= open_inline()")));
    expect_contains(traces, "3   " HOSTILE_TEXT " " HOSTILE_TEXT ".c:4\n");
    expect_lacks(raw, "\033");
    expect_lacks(raw, "\xff");

    struct outcome full = run("profplug export --format pprof -o /dev/full shop.prof");
    expect_number(full.status, 2);
    expect_contains(full.err, "No space left on device");
}

Test(pprof, shows_cxx_functions_by_their_source_names) {
    write_file("app.cc",
               "#include <fcntl.h>\n"
               "namespace app {\n"
               "template <class T> [[gnu::noipa]] T load() { return creat(\"f\", 0600); }\n"
               "}\n"
               "int main() { return app::load<long>() < 0; }\n");
    build("app", formatted("%s/app.cc", getenv("SCRATCH")), "");
    yajl_val report = record_ok("fd", "./app");
    run_ok("profplug export --format pprof -o app.pb.gz rec");
    expect_contains(pprof("-traces app.pb.gz"),
                    formatted("1   %s\n", text_at(report, "descriptors[0].function")));
    expect_contains(pprof("-raw app.pb.gz"), "(_ZN3app4loadIlEET_v)");
}
