/* The counters' totals, as the runtime itself adds them up. */
#ifndef PROFPLUG_RUNTIME_TOTALS_H
#define PROFPLUG_RUNTIME_TOTALS_H

#include "base/options.h"

extern const struct pp_total_kind {
    const char *name;
    uint32_t word;
    enum pp_quantity measure;
} pp_total_kinds[PP_TOTALS];

/* Times are nanoseconds. */
void pp_read_totals(uint64_t totals[PP_TOTALS]);

#endif
