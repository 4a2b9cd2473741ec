/* Paths in programs with random call graphs, against libgcc's unwinder and against the stack that
   the program keeps for itself. GRAPH_SEED=N gives other programs. */
#include "paths/checked.h"
#include "paths/graph_writer.h"

#include <stdlib.h>

/* Keeps the graph's own frames, leaves out the paths that recursed, and adds up equal ones. */
static const char normalise[] =
    "awk '{ count = $NF; sub(/ [0-9]+$/, \"\"); path = \"\"; frames = split($0, frame, \";\");"
    "       for (i = 1; i <= frames; i++)"
    "           if (frame[i] ~ /^(g_|main$|.gap.$)/) path = path \";\" frame[i];"
    "       if (path !~ /g_open_in_recursion/) total[path] += count }"
    "     END { for (path in total) print path, total[path] }' | LC_ALL=C sort";

static void build_graphs(unsigned seed, const char *flags, bool is_built) {
    const char *offset = getenv("GRAPH_SEED");
    write_graphs(seed + (offset ? 100 * strtoul(offset, NULL, 10) : 0));
    const char *compiler = formatted("$CC -pthread -fchecking -I$PROGRAMS %s", flags);
    run_ok("%s %s -rdynamic graph.c $PROGRAMS/paths/graph_main.c -o graph", compiler,
           is_built ? "$PLUGIN" : "");
    run_ok("%s $PLUGIN -fPIC -shared built.c -o built.so", compiler);
    run_ok("%s -fPIC -shared plain.c -o plain.so", compiler);
}

/* Returns the paths that the program printed. */
static char *run_graphs(const char *words, bool is_built) {
    struct outcome outcome = record_checked(words, "./graph", is_built);
    int64_t events = number_after(outcome.err, "events ");
    expect_between(events, 1000, INT64_MAX);
    expect_between(paths_checked(outcome), events, INT64_MAX);
    return outcome.out;
}

static void compare_with_own_stack(const char *words, bool is_built) {
    write_file("true.folded", run_graphs(words, is_built));
    write_file("recorded.folded", folded("rec", "FD_USED"));
    const char *truth = run_ok("cat true.folded | %s", normalise);
    expect_between(occurrences(truth, "\n"), 100, INT64_MAX);
    expect_text(run_ok("cat recorded.folded | %s", normalise), truth);
}

static void check_graphs(unsigned seed, const char *level, bool is_built) {
    build_graphs(seed, level, is_built);
    compare_with_own_stack("on,mem", is_built);
    if (is_built)
        compare_with_own_stack("fd,lock,mem,calls", is_built);
    build_graphs(seed + 10, formatted("%s -DUNRULY", level), is_built);
    run_graphs("on,mem", is_built);
    if (is_built)
        run_graphs("all", is_built);
}

Test(random_graphs, unoptimised) {
    check_graphs(1, "-O0", true);
}

Test(random_graphs, optimised) {
    check_graphs(2, "-O2", true);
}

Test(random_graphs, small) {
    check_graphs(3, "-Os", true);
}

Test(random_graphs, unoptimised_and_unbuilt) {
    check_graphs(4, "-O0", false);
}

Test(random_graphs, optimised_and_unbuilt) {
    check_graphs(5, "-O2", false);
}

Test(random_graphs, small_and_unbuilt) {
    check_graphs(6, "-Os", false);
}
