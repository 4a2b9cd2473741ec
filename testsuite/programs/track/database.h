/* A library in a unit of its own, which may be built with or without the plugin. */
#ifndef TESTSUITE_TRACK_DATABASE_H
#define TESTSUITE_TRACK_DATABASE_H

struct connection;

struct connection *db_connect(const char *name);
int db_open(const char *name, struct connection **result);
void db_close(struct connection *connection);

#endif
