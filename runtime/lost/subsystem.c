/* `mem:lost`: a search at exit for the blocks that nothing points to. */
#include "paths/subsystem.h"

#include "heap/former_blocks.h"
#include "lost/search.h"

static void stop(uint32_t going) {
    if (going & PP_WORD_MEM_LOST)
        pp_distrust_former_blocks();
}

static void after_exit(void) {
    if (pp.counting & PP_WORD_MEM_LOST)
        pp_search_for_lost_blocks();
}

/* MEM_LOST is described only once there has been a search. Until then it is unknown, not 0. */
const struct pp_subsystem pp_lost_subsystem = {
    .stop = stop,
    .after_exit = after_exit,
};
