/* The words of PROFPLUG. */
#ifndef PROFPLUG_RUNTIME_OPTIONS_H
#define PROFPLUG_RUNTIME_OPTIONS_H

#include "base/quantity.h"
#include "profplug/format.h"

#include <linux/limits.h>
#include <stddef.h>

enum pp_total {
#define PP_TOTAL(name, word, quantity) PP_TOTAL_##name,
#include "base/totals.def"
    PP_TOTALS,
};

/* The words that take :fn=GLOB. */
enum pp_choice { PP_CHOICE_CALLS, PP_CHOICE_TIME, PP_CHOICE_TRACE, PP_CHOICE_SLOW, PP_CHOICES };

enum { PP_MOST_SLOW_CALLS = 1000 };

struct pp_options {
    uint32_t words; /* enum pp_word */
    bool off, paused, quiet, report, monotonic_clock, slow_dumps;
    int32_t attached_pid; /* not set by a word: the process that `profplug attach` joined */
    enum pp_trace_mode trace_mode;
    uint64_t trace_size; /* bytes per thread */
    uint64_t sample_hz, heap_sample_bytes, slow_over_ns, slow_keep;
    char globs[PP_CHOICES][512];                               /* as pp_matching_globs takes them */
    uint64_t dump_every_ns, dump_keep, dump_limits[PP_TOTALS]; /* 0 is never */
    char out[PATH_MAX];
};

/* This process's options, as read at start-up. */
extern struct pp_options pp_options;

typedef void pp_complaint(void *context, const char *message);

/* Fills in OPTIONS from TEXT. A bad word is passed over after a complaint, and the result is false.
   Settings alone, with no word that records, mean `on`. */
bool pp_parse_options(const char *text, struct pp_options *options, pp_complaint *complain,
                      void *context);

/* The same, but it adds to what OPTIONS holds, and settings alone do not mean `on`. */
bool pp_parse_more_options(const char *text, struct pp_options *options, pp_complaint *complain,
                           void *context);

/* Adds GLOB, of at most LENGTH bytes, to those of a word. False if there is no room. */
bool pp_add_glob(struct pp_options *options, enum pp_choice choice, const char *glob,
                 size_t length);

/* WORDS with those that they are built on, as `slow` is on `wall`. A light form such as
   lock:contended is left out if its exact form is there too. */
uint32_t pp_with_implied_words(uint32_t words);

#endif
