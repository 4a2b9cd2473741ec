#include "server.h"

#include <string.h>

/* A function's blocks may have several paths, through the forms of operator new for one. */
static int64_t largest_of(const char *lines, const char *glob) {
    int64_t largest = 0;
    char *rest = formatted("%s", lines);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        int64_t value = folded_total(formatted("%s\n", line), glob);
        largest = value > largest ? value : largest;
    }
    return largest;
}

static void check_every_form(const char *flags) {
    static const struct {
        const char *path;
        int64_t total, live, largest;
    } forms[] = {
        {"main;by_malloc*", 1024, 24, 1000},     {"main;by_calloc*", 3000, 3000, 3000},
        {"main;by_realloc*", 12010, 7000, 7000}, {"main;by_aligned*", 1356, 1000, 1000},
        {"main;by_new*", 824, 4, 512},           {"main;by_libc*", 10, 10, 10},
        {"main;by_string*", 4001, 0, 4001},      {"main;by_failure*", 0, 0, 0},
    };
    build("heap", "services/heap.cc", formatted("-std=c++17 -Wl,--no-as-needed %s", flags));
    record_ok("mem", "./heap");
    char *total = folded("rec", "MEM_TOTAL");
    char *live = folded("rec", "MEM_LIVE");
    char *largest = folded("rec", "MEM_MAX");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        expect_number(folded_total(total, forms[i].path), forms[i].total);
        expect_number(folded_total(live, forms[i].path), forms[i].live);
        expect_number(largest_of(largest, forms[i].path), forms[i].largest);
    }
}

Test(heap, glibc) {
    check_every_form("");
}

Test(heap, tcmalloc) {
    check_every_form("-ltcmalloc_minimal");
}

Test(heap, jemalloc) {
    check_every_form("-ljemalloc");
}

Test(heap, agrees_with_valgrind) {
    build("server", "services/server.c", "");
    write_file("orders", "allocate 30\ndiscard 20\nallocate 5\n");
    char *truth = run_ok("valgrind ./server <orders 2>&1 | tr -d ,");
    yajl_val report = record_ok("mem,cpu,control", "./server <orders");
    expect_number(number_at(report, "counters.MEM_TOTAL.total"), figure(truth, "frees "));
    expect_number(number_at(report, "counters.MEM_LIVE.total"), figure(truth, "in use at exit:"));
    expect_number(number_at(report, "counters.MEM_LIVE.peak"), 3000000);
}

static void check_controls(const char *flags, const char *name) {
    start_server("control", formatted("-Wl,--no-as-needed %s", flags));
    expect_contains(ctl("stats"), name);
    int64_t before = figure(ctl("stats"), "bytes in use");
    order("allocate 200");
    expect_between(figure(ctl("stats"), "bytes in use") - before, 20000000, 24000000);
    order("hollow 1");
    ctl("release");
    char *status = read_file(formatted("/proc/%d/status", server.pid));
    expect_between(figure(status, "RssAnon:"), 0, 10000);
}

Test(heap, glibc_controls) {
    check_controls("", "glibc");
    expect_contains(refusal("set release_rate 2"), "glibc's, has no release rate");
    expect_contains(refusal("get mmap_threshold"), "only once it has been set");
    ctl("set mmap_max 0");
    expect_text(ctl("get mmap_max"), "0\n");
}

Test(heap, tcmalloc_controls) {
    check_controls("-ltcmalloc_minimal", "tcmalloc");
    expect_text(ctl("get release_rate"), "1\n");
    ctl("set release_rate 2.3");
    expect_text(ctl("get release_rate"), "2.3\n");
    ctl("set tcmalloc.max_total_thread_cache_bytes 64M");
    expect_text(ctl("get tcmalloc.max_total_thread_cache_bytes"), "67108864\n");
}

Test(heap, jemalloc_controls) {
    check_controls("-ljemalloc", "jemalloc");
    expect_contains(refusal("get release_rate"), "dirty_decay_ms");
    ctl("set arenas.dirty_decay_ms 5000");
    expect_text(ctl("get arenas.dirty_decay_ms"), "5000\n");
}
