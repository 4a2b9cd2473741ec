/* Driving programs/services/server.c, which records to ./server.prof. */
#ifndef TESTSUITE_SERVICES_SERVER_H
#define TESTSUITE_SERVICES_SERVER_H

#include "support/support.h"

extern struct job server;

void start_server(const char *words, const char *flags);

/* Returns when it has carried out an order such as "leak 3". */
void order(const char *line);

/* The output of a `profplug ctl` that must succeed, and the error of one that must not. */
char *ctl(const char *arguments);
char *refusal(const char *arguments);

/* The number after `name` in a command's answer. */
int64_t figure(const char *answer, const char *name);

#endif
