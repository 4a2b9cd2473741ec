/* Call trees, and the records that hang off their nodes. */
#ifndef PROFPLUG_RUNTIME_TREE_H
#define PROFPLUG_RUNTIME_TREE_H

#include "base/recording.h"

/* Only one thread counts events in a tree, so its counters need no atomic operation. */
struct pp_tree {
    struct pp_map index;
    struct pp_node *root, *overflow;
};

/* The kinds of key in a tree's index. */
enum pp_index_tag {
    PP_INDEX_CALLEE,
    PP_INDEX_SITE,
    PP_INDEX_TALLY,
    PP_INDEX_CLOSING,
    PP_INDEX_LOCK_USE,                      /* + enum pp_lock_mode */
    PP_INDEX_HOLDS = PP_INDEX_LOCK_USE + 3, /* likewise */
    PP_INDEX_WAITS = PP_INDEX_HOLDS + 3,    /* likewise */
    PP_INDEX_SLOW = PP_INDEX_WAITS + 3,
};

/* Makes TREE an empty one for THREAD. Within the critical section. */
bool pp_plant_tree(struct pp_tree *tree, const struct pp_thread *thread);

/* Adds a child to PARENT. If there is no room, it counts a loss and returns the overflow node, so
   the result is never null. */
struct pp_node *pp_add_node(struct pp_tree *tree, struct pp_node *parent, enum pp_index_tag tag,
                            uint32_t function_or_site);

PP_INLINE struct pp_node *pp_child(struct pp_tree *tree, struct pp_node *parent,
                                   enum pp_index_tag tag, uint32_t function_or_site) {
    struct pp_node *node =
        pp_table_get(tree->index.table, pp_key(tag, pp_ref_of(parent), function_or_site));
    return pp_likely(node) ? node : pp_add_node(tree, parent, tag, function_or_site);
}

/* The path in TREE that equals the path of sites that ends at NODE. Within the critical section. */
struct pp_node *pp_copy_path(struct pp_tree *tree, const struct pp_node *node);

/* A hash of NODE's path, which is the same for equal paths in any thread. */
uint64_t pp_path_hash(const struct pp_node *node);

#endif
