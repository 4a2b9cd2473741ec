/* What one thread can learn of another without stopping it. One thread at a time may use these. */
#ifndef PROFPLUG_RUNTIME_ONLOOKER_H
#define PROFPLUG_RUNTIME_ONLOOKER_H

#include "paths/thread.h"

/* A copy of a shadow stack. */
struct pp_glimpse {
    const struct pp_frame *frames;
    uint32_t depth;
    uint32_t leaf; /* a function, or 0 */
};

/* Good until the next one is taken. */
struct pp_glimpse pp_glimpse_stack(const struct pp_seat *seat);

/* The glimpse's path in TREE. MAY_READ_CODE says that no module is being unloaded. */
struct pp_node *pp_node_of_glimpse(struct pp_tree *tree, struct pp_glimpse glimpse,
                                   bool may_read_code);

/* The path in TREE that equals NODE's in another. */
struct pp_node *pp_copy_path(struct pp_tree *tree, const struct pp_node *node);

/* Whether thread TID is waiting for a processor that was taken from it, as opposed to asleep or
   just woken; true if /proc cannot tell. *PREEMPTIONS keeps its count from one call to the next. */
bool pp_was_preempted(int32_t tid, uint64_t *preemptions);

#endif
