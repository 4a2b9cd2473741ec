#include "reading.h"

#include "base/text.h"
#include "support/formatting.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *screen_of(const char *format, ...) {
    FORMAT_ARGUMENTS(format);
    char *screen = run_ok("profplug %s", text), *end = screen;
    setlocale(LC_CTYPE, "C.UTF-8");
    for (char *rest = formatted("%s", screen), *line; (line = strsep(&rest, "\n"));)
        cr_expect(text_width(line) <= 100, "too wide: %s", line);
    for (const char *at = screen; *at; at++)
        if (at[0] != ' ' || at[1] != ' ')
            *end++ = *at;
    *end = '\0';
    return screen;
}

void expect_refusal(const char *command, const char *cause) {
    struct outcome outcome = run("%s", command);
    expect_number(outcome.status, 2);
    expect_contains(outcome.err, cause);
}

char *source_line(const char *file, const char *function, const char *text) {
    const char *source = read_file(formatted("%s/tool/%s", getenv("PROGRAMS"), file));
    const char *start = strstr(source, formatted("%s(", function));
    const char *found = start ? strstr(start, text) : NULL;
    cr_assert(found, "%s has no %s in %s", file, text, function);
    int64_t line = 1 + occurrences(formatted("%.*s", (int)(found - source), source), "\n");
    return formatted("%s:%d", file, (int)line);
}

void await_waiters(pid_t pid, int64_t count) {
    for (int attempt = 0; attempt < 3000; attempt++, usleep(10000)) {
        struct outcome stacks = run("profplug stacks --json %d", pid);
        if (!stacks.status && count_at(parse_json(stacks.out), "threads[*].waits[*]") == count)
            return;
    }
    cr_assert_fail("process %d never had %d threads waiting", pid, (int)count);
}
