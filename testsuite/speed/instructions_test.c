/* The hot paths, guarded by callgrind's count of their instructions. Unlike a time, that is the
   same on a busy machine. After a change that is worth its cost, put the new count in its row. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* A count may grow by the margin and a few more, for collisions in hash tables. */
enum { MARGIN_PERCENT = 10, FEW = 5, OPERATIONS = 8000, ROUNDS = 7 };

/* What recording adds to one operation of bench/workloads/ops.c, with GCC 12 on x86-64. */
static const struct {
    const char *kind, *words;
    int64_t instructions;
} rows[] = {
    {"call", "calls", 97},     {"call", "time", 165},
    {"call", "trace", 205},    {"call", "slow:fn=leaf_*:fn=four_calls", 230},
    {"lock", "lock", 370},     {"lock", "lock:contended", 78},
    {"fd", "fd", 933},         {"mem", "mem", 477},
    {"mem", "mem:sample", 38}, {"own-lock", "lock", 639},
    {"own-mem", "mem", 618},   {"own-handle", "track", 1020},
};

static int64_t instructions_of(const char *kind, const char *words) {
    const char *total =
        run_ok("PROFPLUG=%s,quiet,out=ops.prof valgrind -q --tool=callgrind "
               "--toggle-collect=measure_at --callgrind-out-file=counts ./ops %s %d "
               ">/dev/null && sed -n 's/^totals: //p' counts",
               words, kind, OPERATIONS);
    return strtoll(total, NULL, 10) / ((int64_t)ROUNDS * OPERATIONS);
}

Test(instructions, each_event_keeps_within_its_budget) {
    if (strcmp(run_ok("echo $(uname -m) $($CC -dumpversion)"), "x86_64 12\n") != 0)
        cr_skip_test("the counts are those of GCC 12 on x86-64");
    build("ops", "../bench/workloads/ops.c",
          "-fplugin-arg-profplug-track=$SOURCE/testsuite/bench/workloads/ops.track");
    instructions_of("clock", "fd");
    if (count_at(report_of("ops.prof"), "missing[kind=clock]"))
        cr_skip_test("the counts assume that the runtime can read the TSC");

    int64_t dormant = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!i || strcmp(rows[i].kind, rows[i - 1].kind) != 0)
            dormant = instructions_of(rows[i].kind, "off");
        struct expectation where = {__FILE__, __LINE__,
                                    formatted("%s under %s", rows[i].kind, rows[i].words)};
        int64_t known = rows[i].instructions;
        check_range(where, instructions_of(rows[i].kind, rows[i].words) - dormant, known / 2,
                    known + known * MARGIN_PERCENT / 100 + FEW);
    }
}
