/* The suite `track` in long/ builds the real programs with these files. */
#include "declared.h"

Test(examples, each_file_is_read) {
    expect_outcome(run("for file in $SOURCE/examples/track/*.track; do $CC $PLUGIN " TRACK
                       "$file -xc -fsyntax-only /dev/null || exit; done"),
                   SILENT_SUCCESS);
}

Test(examples, sqlite_as_the_systems_library) {
    run_ok("$CC -O2 -I$PROGRAMS $PLUGIN " TRACK "$SOURCE/examples/track/sqlite-handles.track "
           "$PROGRAMS/track/sqlite_user.c -lsqlite3 -o user");
    yajl_val report = record_ok("on", "./user");
    expect_number(count_at(report, "problems[*]"), 0);
    expect_number(number_at(report, "counters.CONNECTION_USED.total"), 1);
    expect_number(number_at(report, "counters.CONNECTION_LIVE.total"), 0);
    expect_number(charged("STATEMENT_LIVE", "main;query"), 1);
}
