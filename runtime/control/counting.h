/* Changing what is counted while the program runs. The state of descriptors, locks and heap blocks
   is kept whether they are counted or not, so no change can lead to a false alarm. */
#ifndef PROFPLUG_RUNTIME_COUNTING_H
#define PROFPLUG_RUNTIME_COUNTING_H

#include <stdint.h>

/* Counts WORDS, and no others, from now on. */
void pp_count_words(uint32_t words);

/* Returns ASKED with the words that those are built on. pp_asked_words gives the words being
   counted without such additions. */
uint32_t pp_settle_words(uint32_t asked);
uint32_t pp_asked_words(void);

/* Takes every counter back to zero. What is open or allocated now is never counted as live. */
void pp_reset_counters(void);

#endif
