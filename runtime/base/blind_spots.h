/* What the words cannot see in this process, and why. A forked child has its parent's blind
   spots. */
#ifndef PROFPLUG_RUNTIME_BLIND_SPOTS_H
#define PROFPLUG_RUNTIME_BLIND_SPOTS_H

#include "profplug/format.h"

/* WORDS need not be on, since they may be started later. Only once there is a recording. */
void pp_add_blind_spot(enum pp_blind_spot spot, uint32_t words);
void pp_remove_blind_spot(enum pp_blind_spot spot);

/* Puts those that are known in a new recording's header. */
void pp_describe_blind_spots(void);

uint32_t pp_words_hindered_by(enum pp_blind_spot spot);
const char *pp_blind_spot_text(enum pp_blind_spot spot);

#endif
