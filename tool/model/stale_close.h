/* Which of the two closes of a descriptor was the mistake. */
#ifndef MODEL_STALE_CLOSE_H
#define MODEL_STALE_CLOSE_H

#include "model/merge.h"

/* Whether the close that succeeded was meant for the number's life before, which makes the one that
   failed its victim. `problem` is a PP_DOUBLE_CLOSE with both lives; closings must be merged. */
bool is_stale_close(struct merge *merge, const struct pp_problem *problem);

#endif
