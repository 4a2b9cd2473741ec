/* One counter's call tree by function name alone, as a flame graph shows it. */
#ifndef ANALYSIS_FLAME_H
#define ANALYSIS_FLAME_H

#include "analysis/growth.h"

struct flame {
    struct flame *parent; /* NULL for the root, which has no name */
    const char *name;

    const struct function *function; /* one of those with the name */
    bool is_helper; /* of the standard library, or a lock wrapper that the counter folds */
    struct flame *first_child, *next_sibling; /* in order of name */
    struct amount own, total;
    int64_t own_before; /* in a comparison, where `own` is the later value */
    uint32_t depth;
    uint32_t flags; /* enum pp_node_flag */
};

/* Has only the branches that the counter charges. */
const struct flame *flame_build(const struct model *model, const struct counter *counter);

/* A tree of both models' paths, with the values from the last call of path_changes. Its totals are
   not set. `functions` gains a struct function for each name, whose id is its index in that map. */
const struct flame *flame_of_changes(const struct comparison *comparison, struct map *functions);

/* The next node in depth-first pre-order, or NULL. */
const struct flame *flame_next(const struct flame *node);

#endif
