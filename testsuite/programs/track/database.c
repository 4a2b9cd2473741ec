#include "database.h"

#include <stddef.h>

static struct connection { int is_busy; } connections[64];

struct connection *db_connect(const char *name) {
    for (int i = 0; name && i < 64; i++)
        if (!__atomic_exchange_n(&connections[i].is_busy, 1, __ATOMIC_ACQUIRE))
            return &connections[i];
    return NULL;
}

int db_open(const char *name, struct connection **result) {
    *result = name ? db_connect(name) : &connections[63];
    return name ? 0 : -1;
}

void db_close(struct connection *connection) {
    if (connection)
        __atomic_store_n(&connection->is_busy, 0, __ATOMIC_RELEASE);
}
