/* A trail is a path kept as plain addresses in private memory. A forked child can still use it,
   whereas a node lies in the parent's recording. */
#ifndef PROFPLUG_RUNTIME_TRAIL_H
#define PROFPLUG_RUNTIME_TRAIL_H

#include "paths/thread.h"

struct pp_trail;

/* Null if there is no memory. */
const struct pp_trail *pp_trail_of(const struct pp_node *node);

/* The same path in the calling thread's tree. */
struct pp_node *pp_follow_trail(const struct pp_trail *trail);

#endif
