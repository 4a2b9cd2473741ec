/* Connections are declared as a resource. Queries give theirs back, an early return in a report
   leaks three of five, and a call that returns a null pointer acquires nothing. */
#include "program.h"

struct connection {
    int busy;
};
static struct connection connections[8];

KEEP struct connection *db_connect(const char *name) {
    for (int i = 0; name != NULL && i < 8; i++)
        if (!connections[i].busy) {
            connections[i].busy = 1;
            return &connections[i];
        }
    return NULL;
}

KEEP void db_close(struct connection *connection) {
    connection->busy = 0;
}

KEEP void run_query(void) {
    struct connection *connection = db_connect("orders");
    CHECK(connection != NULL);
    db_close(connection);
}

KEEP void run_report(int empty) {
    struct connection *connection = db_connect("totals");
    CHECK(connection != NULL);
    if (empty)
        return;
    db_close(connection);
}

KEEP void reach_absent(void) {
    CHECK(db_connect(NULL) == NULL);
}

int main(void) {
    int busy = 0;
    for (int i = 0; i < 20; i++)
        run_query();
    for (int i = 0; i < 5; i++)
        run_report(i % 2 == 0);
    reach_absent();
    for (int i = 0; i < 8; i++)
        busy += connections[i].busy;
    printf("busy %d\n", busy);
    return 0;
}
