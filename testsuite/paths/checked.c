#include "checked.h"

#include <stdlib.h>
#include <string.h>

#define CHECKED_RUNTIME "$BUILD/testsuite/libprofplug-checked.so"

int64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    cr_assert(found, "there is no \"%s\" in:\n%.3000s", label, text);
    return strtoll(found + strlen(label), NULL, 10);
}

int64_t paths_checked(struct outcome outcome) {
    return number_after(outcome.err, "profplug: checked ");
}

struct outcome record_checked(const char *words, const char *program, bool is_built) {
    struct outcome outcome =
        record(words, formatted("PROFPLUG_RUNTIME=" CHECKED_RUNTIME " %s %s",
                                is_built ? "" : "LD_PRELOAD=" CHECKED_RUNTIME, program));
    cr_assert(outcome.status == 0, "%s exited with %d:\n%.3000s", program, outcome.status,
              outcome.err);
    expect_between(paths_checked(outcome), 1, INT64_MAX);
    expect_contains(outcome.err, " paths, 0 differences\n");
    return outcome;
}
