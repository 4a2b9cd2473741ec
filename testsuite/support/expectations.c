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

void check_text(struct expectation where, const char *got, const char *wanted) {
    check(where, strcmp(got, wanted) == 0, formatted("is \"%.3000s\", not \"%s\"", got, wanted));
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
