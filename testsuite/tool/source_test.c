/* Counters by line, and text that fits the screen. */
#include "reading.h"

static void record_workers(void) {
    build("app", "tool/workers.c", "");
    expect_number(record("fd", "./app </dev/null").status, 0);
}

static char *row(const char *own, const char *total, const char *marker) {
    return formatted("%10s%10s %6ld  ", own, total,
                     (long)line_in_program("tool/workers.c", marker));
}

Test(source, figures_stand_beside_the_lines) {
    record_workers();
    char *listing = run_ok("profplug report --counter FD_USED --source '*_l[oa]*' --all rec");
    expect_contains(listing, formatted("%s    return open(", row("20", "20", "the one open")));
    listing = run_ok("profplug report --counter FD_USED --source 'layer*' rec");
    expect_contains(listing, row(".", "20", "the call of open_log"));
    expect_contains(listing, "for (int i = 0; i < count; i++)");
    expect_contains(run_ok("profplug report --counter FD_USED --lines rec"),
                    formatted("20  open_log  workers.c:%ld",
                              (long)line_in_program("tool/workers.c", "the one open")));
    expect_contains(run("profplug report --source absent rec").err, "no function that matches");
}

Test(source, a_file_that_has_moved_is_found_in_a_named_folder) {
    run_ok("mkdir old && cp $PROGRAMS/tool/workers.c old/");
    build("app", formatted("%s/old/workers.c", run_ok("printf %%s $PWD")), "");
    expect_number(record("fd", "./app </dev/null").status, 0);
    run_ok("mv old new");
    char *listing = run_ok("profplug report --counter FD_USED --source open_log rec");
    expect_contains(listing, "The source cannot be read");
    expect_contains(listing, "        20        20");
    expect_contains(run_ok("profplug report -c FD_USED --source open_log --source-dir new rec"),
                    "return open(");
}

Test(source, text_takes_the_width_that_it_is_given) {
    record_workers();
    const char *widest = "profplug report rec | LC_ALL=C.UTF-8 wc -L";
    expect_between(strtol(run_ok("COLUMNS=70 %s", widest), NULL, 10), 50, 70);
    expect_between(strtol(run_ok("COLUMNS=200 %s", widest), NULL, 10), 101, 200);
}

Test(source, a_row_that_is_cut_keeps_the_caller_that_tells_it_from_its_neighbours) {
    record_workers();
    char *screen = run_ok("profplug report rec");
    expect_contains(screen, "… ← on_upload");
    expect_contains(screen, "… ← on_download");
}

Test(source, the_standard_library_counts_as_the_line_that_called_it) {
    build("app", "tool/stdlib.c", "");
    expect_number(record("cpu,mem", "./app").status, 0);
    char *first = run_ok("profplug report -c PERF_TICKS --self --top 1 rec");
    expect_contains(first, formatted("  search  stdlib.c:%ld (",
                                     (long)line_in_program("tool/stdlib.c", "the hot line")));
    expect_contains(first, "strcasestr)");
    expect_lacks(run_ok("profplug report -c PERF_TICKS --self --top 1 --stdlib rec"), "  search  ");

    char *sizes = run_ok("profplug report -c MEM_TOTAL --cumulative rec");
    expect_contains(sizes, "110 B   10 B       1  sort_pair");
    expect_lacks(sizes, "strdup");
    expect_contains(run_ok("profplug report -c MEM_TOTAL --cumulative --stdlib rec"), "strdup");
    expect_contains(run_ok("profplug report -c MEM_TOTAL --function '*strdup' rec"),
                    "from sort_pair");
    expect_contains(run_ok("profplug report -c MEM_TOTAL --function compare rec"),
                    formatted("from sort_pair  stdlib.c:%ld",
                              (long)line_in_program("tool/stdlib.c", "the sort")));
}

Test(source, callers_that_brought_less_than_half_are_called_an_example) {
    write_file("many.c",
               "#include <fcntl.h>\n"
               "#define KEEP __attribute__((noipa))\n"
               "KEEP int get(void) { return open(\"/dev/null\", 0) < 0; }\n"
               "KEEP int a(void) { return get() + 1; }\n"
               "KEEP int b(void) { return get() + 1; }\n"
               "int main(int n, char **) { return a() + (n > 1 ? b() + get() - 1 : 0) - 1; }\n");
    build("app", formatted("%s/many.c", run_ok("printf %%s $PWD")), "-std=gnu2x");
    expect_number(record("fd", "./app").status, 0);
    expect_contains(run_ok("profplug report -c FD_USED --lines rec"), "many.c:3 ← a ");
    expect_number(record("fd", "./app all").status, 0);
    expect_contains(run_ok("profplug report -c FD_USED --lines rec"), "many.c:3 ← e.g. ");
}

Test(source, a_program_with_no_lines_is_named) {
    build_plain("app", "tool/workers.c", "");
    run_ok("profplug run --quiet --words fd -o rec/ ./app </dev/null");
    expect_contains(run_ok("COLUMNS=400 profplug report rec"), "/app has no debug information");
    record_workers();
    expect_lacks(run_ok("profplug report rec"), "debug information");
}
