/* A suppression file lists the findings that a user accepts, as "kind:pattern" lines. */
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

/* The line that suppresses findings of this kind at this place, and few others. */
const char *suppression_for(enum finding_kind kind, const struct place *place);

struct proposal {
    const char *line, *comment;
};

/* Appends each struct proposal that the file lacks, and creates the file if need be. Returns how
   many it added. */
size_t suppressions_append(const char *file, const struct list *proposals);

#endif
