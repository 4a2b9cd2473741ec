/* Follows named figures across repeated readings of a running process. It has a pool of its own, so
   it outlasts each reading's model. */
#ifndef ANALYSIS_TREND_H
#define ANALYSIS_TREND_H

#include "base/map.h"

#include <stdint.h>

/* A trend of all zeros has had no readings. */
struct trend {
    struct map names, figures;
    int64_t readings;
};

struct change {
    int64_t since_first, since_last; /* both 0 at the first reading */
};

/* Starts a reading, in which trend_of is called once for each figure. A figure that first appears
   in a later reading is taken to have risen from 0. */
void trend_start_reading(struct trend *trend);
struct change trend_of(struct trend *trend, const char *name, int64_t value);
/* Call this between readings when a sum loses a part that was worth `value`, so that the loss does
   not show as a fall. */
void trend_withdraw(struct trend *trend, const char *name, int64_t value);

#endif
