/* Uses the system's SQLite, and forgets one statement. */
#include "program.h"

#include <sqlite3.h>

KEEP static void query(sqlite3 *database, int is_finalized) {
    sqlite3_stmt *statement = NULL;
    CHECK(sqlite3_prepare_v2(database, "select 1", -1, &statement, NULL) == SQLITE_OK);
    if (is_finalized)
        sqlite3_finalize(statement);
}

int main(void) {
    sqlite3 *database = NULL;
    CHECK(sqlite3_open(":memory:", &database) == SQLITE_OK);
    for (int i = 0; i < 4; i++)
        query(database, i != 2);
    return sqlite3_close_v2(database);
}
