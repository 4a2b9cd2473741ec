#include "paths/tree.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "paths/walk.h"

enum { MOST_NODES = 4 << 20 };

static PP_PER_RECORDING uint32_t node_count;

static struct pp_node *parent_of(const struct pp_node *node) {
    return pp_at(node->parent);
}

static struct pp_node *make_root(const struct pp_thread *thread, uint32_t flags) {
    struct pp_node *root = pp_begin_record(sizeof *root);
    if (!root)
        return NULL;
    root->thread = pp_ref_of(thread);
    root->flags = flags;
    return pp_finish(root, PP_NODE);
}

bool pp_plant_tree(struct pp_tree *tree, const struct pp_thread *thread) {
    tree->root = make_root(thread, 0);
    tree->overflow = make_root(thread, PP_NODE_OVERFLOW);
    return tree->root && tree->overflow && pp_map_reserve(&tree->index);
}

/* The function that a step of a path is in. Recursion is recognised by this. */
static uint32_t routine_of(enum pp_index_tag tag, uint32_t function_or_site) {
    return tag == PP_INDEX_SITE ? ((const struct pp_site *)pp_at(function_or_site))->routine
                                : function_or_site;
}

static uint32_t routine_at(const struct pp_node *node) {
    return node->site ? routine_of(PP_INDEX_SITE, node->site) : node->function;
}

static struct pp_node *nearest_call(struct pp_node *node, uint32_t routine) {
    while (node->depth && routine_at(node) != routine)
        node = parent_of(node);
    return node->depth ? node : NULL;
}

/* The earlier node that a recursive call of ROUTINE is folded into, or null. Folding keeps trees
   small. It is done only if no function drops out of the path, so that a function's total still
   covers all that ran beneath it. */
static struct pp_node *fold_target(struct pp_node *parent, uint32_t routine) {
    struct pp_node *earlier = nearest_call(parent, routine);
    for (struct pp_node *between = parent; earlier && between != earlier;
         between = parent_of(between))
        if (!nearest_call(earlier, routine_at(between)))
            return NULL;
    return earlier;
}

static struct pp_node *make_node(struct pp_node *parent, enum pp_index_tag tag, uint32_t what) {
    struct pp_node *node = pp_begin_record(sizeof *node);
    if (!node)
        return NULL;
    node->parent = pp_ref_of(parent);
    node->thread = parent->thread;
    node->depth = parent->depth + 1;
    *(tag == PP_INDEX_SITE ? &node->site : &node->function) = what;
    if (++node_count == MOST_NODES)
        pp_say("4194304 call paths are the limit; events on new ones are counted without a path");
    pp_refine_clock(false);
    return pp_finish(node, PP_NODE);
}

/* The folded call may be at another line than the earlier one, so it becomes a sibling of that. */
static struct pp_node *find_or_make(struct pp_tree *tree, struct pp_node *parent,
                                    enum pp_index_tag tag, uint32_t what, bool may_fold) {
    uint64_t key = pp_key(tag, pp_ref_of(parent), what);
    struct pp_node *node = pp_map_get(&tree->index, key);
    if (node || !pp_map_reserve(&tree->index))
        return node;
    const struct pp_node *earlier = may_fold ? fold_target(parent, routine_of(tag, what)) : NULL;
    if (!earlier)
        node = make_node(parent, tag, what);
    else if ((node = find_or_make(tree, parent_of(earlier), tag, what, false)))
        node->flags |= PP_NODE_RECURSIVE;
    return node ? pp_map_put(&tree->index, key, node) : NULL;
}

struct pp_node *pp_add_node(struct pp_tree *tree, struct pp_node *parent, enum pp_index_tag tag,
                            uint32_t function_or_site) {
    struct pp_node *node = NULL;
    if (parent != tree->overflow && function_or_site && node_count < MOST_NODES &&
        !pp_recording_is_full()) {
        pp_enter_critical();
        node = find_or_make(tree, parent, tag, function_or_site, true);
        pp_leave_critical();
    }
    if (!node)
        pp_lose(PP_LOSS_PATHS, 1);
    return node ? node : tree->overflow;
}

struct pp_node *pp_copy_path(struct pp_tree *tree, const struct pp_node *node) {
    static pp_ref sites[PP_MOST_FRAMES + 3];
    uint32_t depth = 0;
    for (; node->depth && depth < sizeof sites / sizeof *sites; node = parent_of(node))
        sites[depth++] = node->site;
    struct pp_node *copy = tree->root;
    while (depth)
        copy = pp_child(tree, copy, PP_INDEX_SITE, sites[--depth]);
    return copy;
}

uint64_t pp_path_hash(const struct pp_node *node) {
    uint64_t hash = 1;
    for (; node->parent; node = parent_of(node))
        hash = pp_hash_number(hash, (uint64_t)node->site << 32 | node->function);
    return pp_hash_number(hash, node->flags);
}
