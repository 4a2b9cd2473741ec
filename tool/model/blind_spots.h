/* A blind spot is a reason why a word of PROFPLUG could not see everything, such as a program with
   a malloc of its own. A word that has one and saw nothing is treated as not recorded, so that no
   view shows a misleading zero. */
#ifndef MODEL_BLIND_SPOTS_H
#define MODEL_BLIND_SPOTS_H

#include "model/model.h"

const char *blind_spot_text(enum pp_blind_spot spot);

/* Whether the recording ended while the process went on. */
bool was_stopped(const struct pp_header *header);

/* As in "`fd`, `mem`", or "" if WORDS has none that records. */
const char *word_names(uint32_t words);

/* Marks such words as not recorded. It needs the totals, so it runs last. */
void withdraw_blind_words(struct model *model);

#endif
