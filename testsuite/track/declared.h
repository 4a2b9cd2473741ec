/* What the tests of track files share. */
#ifndef TESTSUITE_TRACK_DECLARED_H
#define TESTSUITE_TRACK_DECLARED_H

#include "support/support.h"

#define TRACK "-fplugin-arg-profplug-track="
#define DECLARED TRACK "$PROGRAMS/track/declared.track -Wall -Wextra "

/* A counter's total over the paths in ./rec that match GLOB. */
static inline int64_t charged(const char *counter, const char *glob) {
    return folded_total(folded("rec", counter), glob);
}

#endif
