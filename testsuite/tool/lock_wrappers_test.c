/* A lock's place is the caller of the program's own wrapper. */
#include "reading.h"

#include <unistd.h>

static int64_t line(const char *marker) {
    return line_in_program("tool/wrappers.c", marker);
}

static void expect_callers(yajl_val report) {
    yajl_val table = value_at(report, "lock_classes[name=table]");
    expect_text(text_at(table, "blame[0].function"), "rebuild");
    expect_number(number_at(table, "blame[0].line"), line("the holder"));
    expect_number(number_at(table, "waiters[0].line"), line("the waiter"));
    expect_number(number_at(report, "lock_classes[name=left].holders[function=hold_lock].line"),
                  line("no wrapper"));
    expect_number(number_at(report, "lock_classes[name=right].holders[0].line"),
                  line("it chooses the order"));
    expect_contains(run_ok("profplug report --counter LOCK_BLAME --lines rec"),
                    formatted("  rebuild  wrappers.c:%ld", (long)line("the holder")));
    expect_contains(run_ok("profplug report --counter LOCK_WAIT --self rec"), "  insert  ");
    expect_lacks(run_ok("profplug report --counter LOCK_WAIT --source insert rec"),
                 " 0 of its own");
}

Test(lock_wrappers, one_that_returns_with_the_lock_held_is_passed_over) {
    build("app", "tool/wrappers.c", "");
    expect_callers(record_ok("lock", "./app"));
}

Test(lock_wrappers, so_it_is_without_the_plugin) {
    build_plain("app", "tool/wrappers.c", "-g");
    run_ok("profplug run --quiet --words lock -o rec/ ./app");
    expect_callers(report_of("rec"));
}

Test(lock_wrappers, where_only_waits_are_recorded_the_release_is_placed_too) {
    build("app", "tool/wrappers.c", "-O0");
    yajl_val table = value_at(record_ok("lock:contended", "./app"), "lock_classes[name=table]");
    expect_number(number_at(table, "waiters[0].line"), line("the waiter"));
    expect_number(number_at(table, "blame[0].line"), line("the end of the hold"));
}

Test(lock_wrappers, one_that_was_never_released_is_known_by_its_name) {
    build("app", "tool/wrappers.cc", "");
    struct job job = start_job("PROFPLUG=lock,quiet ./app");
    struct outcome outcome = run("profplug check %d", job.pid);
    for (int tries = 0; tries < 500 && outcome.status != 1; tries++, usleep(20000))
        outcome = run("profplug check %d", job.pid);
    expect_contains(outcome.out,
                    formatted("wrappers.cc:%ld: note:",
                              (long)line_in_program("tool/wrappers.cc", "the waiter")));
}

Test(lock_wrappers, elapsed_time_by_line_passes_over_them_too) {
    build("app", "tool/wrappers.c", "");
    record_ok("lock,wall", "./app");
    expect_contains(run_ok("profplug report --counter WALL_TIME --lines rec"),
                    formatted("  insert  wrappers.c:%ld", (long)line("the waiter")));
}
