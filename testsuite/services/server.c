#include "server.h"

#include <stdlib.h>
#include <string.h>

struct job server;
static int orders;

void start_server(const char *words, const char *flags) {
    build("server", "services/server.c", flags);
    server = start_job("PROFPLUG=%s,quiet,out=server.prof ./server", words);
    orders = 0;
    await_output(&server, "ready");
}

void order(const char *line) {
    send_input(&server, formatted("%s\n", line));
    await_output(&server, formatted("done %d\n", ++orders));
}

char *ctl(const char *arguments) {
    return run_ok("profplug ctl %d %s", server.pid, arguments);
}

char *refusal(const char *arguments) {
    struct outcome outcome = run("profplug ctl %d %s", server.pid, arguments);
    cr_expect_eq(outcome.status, 2, "ctl %s: status %d", arguments, outcome.status);
    return outcome.err;
}

int64_t figure(const char *answer, const char *name) {
    const char *line = strstr(answer, name);
    cr_assert(line, "no %s in: %s", name, answer);
    return strtoll(line + strlen(name), NULL, 10);
}
