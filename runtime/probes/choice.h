/* Which functions the words calls, time and trace apply to. */
#ifndef PROFPLUG_RUNTIME_PROBE_CHOICE_H
#define PROFPLUG_RUNTIME_PROBE_CHOICE_H

#include "base/options.h"
#include "base/text.h"
#include "code/records.h"

extern const struct pp_probed_word {
    const char *name;
    uint32_t word;
} pp_probed_words[PP_CHOICES];

/* Those of the words being counted that want probes in the function. Within the critical section.
 */
uint32_t pp_words_for_function(const struct pp_code *code);

/* If a word being counted has found no function to probe, adds a sentence that says so. */
void pp_describe_unmatched_words(struct pp_text *text);

/* The words are about to change. */
void pp_forget_matches(void);

#endif
