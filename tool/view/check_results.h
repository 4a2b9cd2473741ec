/* What `profplug check` has to say, as a compiler's messages or as SARIF. */
#ifndef VIEW_CHECK_RESULTS_H
#define VIEW_CHECK_RESULTS_H

#include "analysis/findings.h"

#include <stdio.h>

struct check_result {
    /* `rule` is a kind of finding, or "limit". Both are NULL for a caveat about the recordings. */
    const char *rule, *meaning;
    bool is_error;
    const char *text;
    const char *advice;        /* or NULL */
    const struct place *place; /* or NULL */
    struct list steps;         /* struct finding_step */
};

/* Prints "file:line: severity: text", which editors can jump to. `place` may be NULL. */
void print_check_message(const struct place *place, const char *severity, const char *text);
void print_check_result(const struct check_result *result);

/* Takes a list of struct check_result. */
void write_sarif(FILE *out, const struct list *results);

#endif
