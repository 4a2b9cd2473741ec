#include "paths/tree.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "code/modules.h"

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

static struct pp_node *nearest_call(struct pp_node *node, uint32_t function) {
    while (node->depth && node->function != function)
        node = parent_of(node);
    return node->depth ? node : NULL;
}

/* A recursive call returns to the function's earlier node only if that drops no function from the
   path. So trees stay small, and a function's total still covers all that ran beneath it. */
static struct pp_node *fold_target(struct pp_node *parent, uint32_t function) {
    struct pp_node *earlier = nearest_call(parent, function);
    for (struct pp_node *between = parent; earlier && between != earlier;
         between = parent_of(between))
        if (!nearest_call(earlier, between->function))
            return NULL;
    return earlier;
}

static struct pp_node *make_node(struct pp_node *parent, enum pp_index_tag tag, uint32_t what) {
    struct pp_node *node = tag == PP_INDEX_CALLEE ? fold_target(parent, what) : NULL;
    if (node) {
        node->flags |= PP_NODE_RECURSIVE;
        return node;
    }
    if (!(node = pp_begin_record(sizeof *node)))
        return NULL;
    node->parent = pp_ref_of(parent);
    node->thread = parent->thread;
    node->depth = parent->depth + (tag != PP_INDEX_SITE);
    if (tag == PP_INDEX_SITE)
        node->site = what;
    else
        node->function = what;
    if (++node_count == MOST_NODES)
        pp_say("4194304 call paths are the limit; events on new ones are counted without a path");
    pp_refine_clock(false);
    return pp_finish(node, PP_NODE);
}

struct pp_node *pp_add_node(struct pp_tree *tree, struct pp_node *parent, enum pp_index_tag tag,
                            uint32_t function_or_site) {
    struct pp_node *node = NULL;
    if (parent != tree->overflow && node_count < MOST_NODES && !pp_recording_is_full()) {
        uint64_t key = pp_key(tag, pp_ref_of(parent), function_or_site);
        pp_enter_critical();
        node = pp_map_get(&tree->index, key);
        if (!node && pp_map_reserve(&tree->index) &&
            (node = make_node(parent, tag, function_or_site)))
            pp_map_put(&tree->index, key, node);
        pp_leave_critical();
    }
    if (!node)
        pp_lose(PP_LOSS_PATHS, 1);
    return node ? node : tree->overflow;
}

bool pp_continues(uint32_t caller, uint32_t callee) {
    const struct pp_code *part = pp_code_of(callee & PP_FRAME_FUNCTION);
    const struct pp_code *whole = pp_code_of(caller & PP_FRAME_FUNCTION);
    return part && whole && (part->flags & PP_CODE_IS_PART) && !(whole->flags & PP_CODE_IS_PART) &&
           pp_equal(pp_follow(&part->name), pp_follow(&whole->name));
}

uint64_t pp_path_hash(const struct pp_node *node) {
    uint64_t hash = 1;
    for (; node->parent; node = parent_of(node))
        hash = pp_hash_number(hash, (uint64_t)node->site << 32 | node->function);
    return pp_hash_number(hash, node->flags);
}

void *pp_add_record(struct pp_map *map, uint64_t key, const struct pp_record *first,
                    size_t first_size, size_t size) {
    if (pp_recording_is_full())
        return pp_map_get(map, key);
    pp_enter_critical();
    struct pp_record *record = pp_map_get(map, key);
    if (!record && pp_map_reserve(map) && (record = pp_begin_record(size))) {
        pp_copy(record + 1, first + 1, first_size - sizeof *first);
        pp_map_put(map, key, pp_finish(record, (enum pp_type)first->type));
    }
    pp_leave_critical();
    return record;
}
