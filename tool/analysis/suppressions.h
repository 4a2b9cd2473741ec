/* Findings that a user has chosen to live with: a file of "kind:pattern" lines. */
#ifndef ANALYSIS_SUPPRESSIONS_H
#define ANALYSIS_SUPPRESSIONS_H

#include "analysis/findings.h"

struct suppression {
    const char *file;
    size_t line;
    uint32_t kinds; /* a bit for each enum finding_kind */
    const char *pattern;
    bool was_used;
};

/* Adds a file's lines to a list of struct suppression. Ends the command if one is wrong. */
void suppressions_read(struct list *suppressions, const char *file);

bool suppress_finding(const struct list *suppressions, const struct finding *finding);
bool suppress_leak(const struct list *suppressions, const struct descriptor *descriptor);

#endif
