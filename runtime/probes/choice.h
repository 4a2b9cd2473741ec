/* Which functions the words calls, time, trace and slow apply to. */
#ifndef PROFPLUG_RUNTIME_PROBE_CHOICE_H
#define PROFPLUG_RUNTIME_PROBE_CHOICE_H

#include "base/options.h"
#include "base/text.h"
#include "code/records.h"

/* These flags share a bit mask with the words that a function is probed for. */
enum {
    PP_FOLLOWS_TAIL_CALLS = 1 << 29, /* it has tail calls, and all their targets are probed */
    PP_ENDS_SLOW_CALLS = 1 << 30,    /* a function that `slow` measures may jump to it */
};

extern const struct pp_probed_word {
    const char *name;
    uint32_t word;
} pp_probed_words[PP_CHOICES];

/* pp.counting as it was when all modules last got their probes. A module that is loaded in the
   middle of a change must match the others, or its calls would have paths that lack their callers.
 */
extern uint32_t pp_words_of_probes __attribute__((visibility("hidden")));

/* Returns those of the words being counted that want probes in the function. Call it within the
   critical section. */
uint32_t pp_words_for_function(const struct pp_code *code);

/* Adds a sentence to TEXT for the words whose fn= globs have matched no function. */
void pp_describe_unmatched_words(struct pp_text *text);

/* The words are about to change. */
void pp_forget_matches(void);

#endif
