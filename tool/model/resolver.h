/* Turns the numbers and references in one open recording into the model's strings, frames, paths
   and lock classes, and adds those that are new. Even for a damaged recording, no result is NULL
   unless a comment says so. Asking the same thing again takes no more memory. */
#ifndef MODEL_RESOLVER_H
#define MODEL_RESOLVER_H

#include "model/model.h"

struct resolver {
    struct model *model;
    const struct recording *recording;
    /* In the recording's pool. */
    struct node_memo **nodes; /* by reference, in pages that are made when they are first needed */
    struct list unresolved;   /* nodes, while resolve_path works */
    const struct frame **functions; /* by number; each is NULL until it is first needed */
    uint32_t function_count;
    struct map sites, lock_classes;
};

struct resolver resolver_for(struct model *model, const struct recording *recording);

/* Equal texts give equal pointers. An absent one gives "". */
const char *resolve_text(struct resolver *resolver, const char *text);
const char *resolve_string(struct resolver *resolver, pp_ref string);

/* The frame of the function with this number. */
const struct frame *resolve_function(struct resolver *resolver, uint32_t number);
struct path *resolve_path(struct resolver *resolver, pp_ref node);
/* The path of a call of a function from `caller`, which may be the root. */
struct path *resolve_call(struct resolver *resolver, struct path *caller, uint32_t number);

struct path *resolve_stack(struct resolver *resolver, struct recorded_stack stack);
/* From a list of struct outside_frame. */
struct path *resolve_outside_stack(struct resolver *resolver, const struct list *frames);
/* The frame of the function that a site lies in. NULL if it is no site, or only a mark. */
const struct frame *resolve_site_frame(struct resolver *resolver, pp_ref site);

/* Takes the members of a pp_wall_time or a pp_open_wait. */
struct activity_at resolve_activity(struct resolver *resolver, pp_ref node, uint32_t cause,
                                    pp_ref detail);
/* The path of WALL_TIME for it, which ends in a frame such as [io: read pipe]. */
struct path *resolve_wall_path(struct resolver *resolver, struct activity_at activity);

struct lock_class *resolve_lock_class(struct resolver *resolver, pp_ref lock_class);
const char *resolve_lock_name(struct resolver *resolver, const struct pp_lock_name *name);

#endif
