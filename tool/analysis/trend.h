/* How named figures move from one look at a running process to the next. It has its own memory, so
   it outlasts the models. */
#ifndef ANALYSIS_TREND_H
#define ANALYSIS_TREND_H

#include "base/map.h"

#include <stdint.h>

/* All zeros is one that has seen nothing. */
struct trend {
    struct map names, figures;
    int64_t looks;
};

struct movement {
    int64_t since_first, since_last; /* both 0 at the first look */
};

/* Starts a look, which gives each figure once. One first given in a later look rose from 0. */
void trend_look(struct trend *trend);
struct movement trend_of(struct trend *trend, const char *name, int64_t value);
/* Between looks: a sum has lost a part that had come to `value`, and that is no movement. */
void trend_withdraw(struct trend *trend, const char *name, int64_t value);

#endif
