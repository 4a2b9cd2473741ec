/* The words of PROFPLUG. */
#ifndef PROFPLUG_RUNTIME_OPTIONS_H
#define PROFPLUG_RUNTIME_OPTIONS_H

#include "base/quantity.h"
#include "profplug/format.h"

#include <linux/limits.h>

enum pp_total {
#define PP_TOTAL(name, word, quantity) PP_TOTAL_##name,
#include "base/totals.def"
    PP_TOTALS,
};

struct pp_options {
    uint32_t words; /* enum pp_word */
    bool off, paused, quiet, report, monotonic_clock;
    enum pp_trace_mode trace_mode;
    uint64_t trace_size; /* bytes per thread */
    uint64_t sample_hz;
    uint64_t dump_every_ns, dump_keep, dump_limits[PP_TOTALS]; /* 0 is never */
    char out[PATH_MAX];
};

/* The process's own, as read at start-up. */
extern struct pp_options pp_options;

typedef void pp_complaint(void *context, const char *message);

/* Fills in OPTIONS from TEXT. A bad word is passed over after a complaint, and the result is false.
   Settings alone, with no word that records, mean `on`. */
bool pp_parse_options(const char *text, struct pp_options *options, pp_complaint *complain,
                      void *context);

/* The same on top of what OPTIONS holds, and with no word implied by settings alone. */
bool pp_parse_more_options(const char *text, struct pp_options *options, pp_complaint *complain,
                           void *context);

#endif
