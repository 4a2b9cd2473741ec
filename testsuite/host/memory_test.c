/* The runtime writes to the program's data only in a call that hands it that very object. */
#include "support/support.h"

Test(memory, held_locks_whose_memory_has_other_uses_are_left_alone) {
    static const char *const words[] = {"lock", "light", "all,trace,control", "paused"};
    build("program", "host/reused_locks.c", "-I$SOURCE/include");
    expect_outcome(run("./program"), SILENT_SUCCESS);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        expect_outcome(record(words[i], "./program"), SILENT_SUCCESS);
        expect_number(count_at(report_of("rec"), "processes[*]"), 3);
    }
}

Test(memory, a_lock_may_lie_behind_a_collectors_write_barrier) {
    static const char *const words[] = {"light", "all", "lock"};
    build("program", "host/write_barrier.c", "");
    expect_outcome(run("./program"), SILENT_SUCCESS);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        expect_outcome(record(words[i], "./program"), SILENT_SUCCESS);
    expect_number(number_at(report_of("rec"), "locks[name=heap.rwlock].locked"), 1);
}
