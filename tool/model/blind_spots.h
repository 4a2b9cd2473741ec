/* Words that could not see all that they were asked to. One that was hindered and saw nothing
   counts as not recorded, so that no view shows a zero for it. */
#ifndef MODEL_BLIND_SPOTS_H
#define MODEL_BLIND_SPOTS_H

#include "model/model.h"

const char *blind_spot_text(enum pp_blind_spot spot);

/* Whether the recording ended while the process went on. */
bool was_stopped(const struct pp_header *header);

/* As in "`fd`, `mem`", or "" if WORDS has none that records. */
const char *word_names(uint32_t words);

/* Once the totals are known. */
void withdraw_blind_words(struct model *model);

#endif
