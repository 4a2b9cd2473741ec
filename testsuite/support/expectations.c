#include "support.h"

#include <inttypes.h>
#include <string.h>

static void check(struct expectation where, bool holds, const char *complaint) {
    cr_expect(holds, "%s:%d: %s %.6000s", basename(where.file), where.line, where.expression,
              complaint);
}

void check_range(struct expectation where, int64_t got, int64_t least, int64_t most) {
    const char *range = least == most ? "" : formatted(" to %" PRId64, most);
    check(where, least <= got && got <= most,
          formatted("is %" PRId64 ", not %" PRId64 "%s", got, least, range));
}

void check_number(struct expectation where, int64_t got, int64_t wanted) {
    check_range(where, got, wanted, wanted);
}

/* Leaves out the lines that both start with. */
void check_text(struct expectation where, const char *got, const char *wanted) {
    size_t same = 0;
    for (size_t i = 0; got[i] && got[i] == wanted[i]; i++)
        same = got[i] == '\n' ? i + 1 : same;
    const char *cut = same ? "..." : "";
    check(where, strcmp(got, wanted) == 0,
          formatted("is \"%s%.2000s\", not \"%s%s\"", cut, got + same, cut, wanted + same));
}

void check_part(struct expectation where, const char *text, const char *part, bool is_wanted) {
    check(where, (strstr(text, part) != NULL) == is_wanted,
          formatted("%s \"%s\":\n%s", is_wanted ? "lacks" : "has", part, text));
}

static char *describe(struct outcome outcome) {
    return formatted("status %d\nstdout: %s\nstderr: %s", outcome.status, outcome.out, outcome.err);
}

void check_outcome(struct expectation where, struct outcome got, struct outcome wanted) {
    check_text(where, describe(got), describe(wanted));
}
