/* Decides which of two closes was the mistake. In a stale close, code closes a number again after
   it has been reused. That close succeeds, and it is the new owner's close that fails. */
#ifndef MODEL_STALE_CLOSE_H
#define MODEL_STALE_CLOSE_H

#include "model/merge.h"

/* Whether the close that succeeded was a stale one. `problem` is a PP_DOUBLE_CLOSE that also has
   the number's previous open and close. merge_descriptors must have run. */
bool is_stale_close(struct merge *merge, const struct pp_problem *problem);

#endif
