#include "paths/capture.h"

#include "paths/sites.h"

/* 1 if the walk began in a declared function, whose path ends at its caller; else 0. */
static uint32_t frames_to_leave_out(const struct pp_walk *walk) {
    pp_ref site = walk->frame_count > 1 ? pp_site_of(walk->frames[0].instruction) : 0;
    return site && (((const struct pp_site *)pp_at(site))->flags & PP_SITE_ENDS_AT_CALLER);
}

struct pp_path pp_path_of_walk(struct pp_tree *tree, struct pp_walk *walk) {
    struct pp_node *node = tree->root;
    uint32_t left_out = frames_to_leave_out(walk);
    if (walk->has_gap)
        node = pp_child(tree, node, PP_INDEX_SITE, pp_gap_site());
    for (uint32_t i = walk->frame_count; i-- > left_out && node != tree->overflow;)
        node = pp_child(tree, node, PP_INDEX_SITE, pp_site_of(walk->frames[i].instruction));
    return (struct pp_path){node, node->depth != walk->frame_count - left_out + walk->has_gap};
}

/* The slow way: walks the stack, and caches the result. Nothing is cached during a dlclose, since
   another library could take the same addresses unnoticed. */
__attribute__((noinline)) static struct pp_path unwind(const struct pp_caller *caller) {
    struct pp_path_cache *cache = &pp_local.seat->cache;
    struct pp_walk *walk = pp_local.seat->walk;
    pp_hold_signals();
    uint32_t generation = __atomic_load_n(&pp.generations.code, __ATOMIC_SEQ_CST);
    bool may_cache = !pp_is_unloading();
    uintptr_t interrupted_fp = cache->caller_fp;
    cache->caller_fp = caller->fp;

    pp_walk_from_call(walk, caller, &cache->caller_fp);
    pp_finish_walk(walk);
    struct pp_path path = pp_path_of_walk(&pp_local.seat->tree, walk);
    if (may_cache)
        pp_cache_path(cache, caller, walk, path.node, path.is_folded, generation);

    cache->caller_fp = interrupted_fp;
    pp_release_signals();
    return path;
}

struct pp_path pp_capture(const struct pp_caller *caller) {
    struct pp_path_cache *cache = &pp_local.seat->cache;
    struct pp_path path = {NULL, false};
    struct pp_lookup lookup = pp_begin_lookup(cache, caller);
    if (pp_likely(lookup.entry))
        path = (struct pp_path){pp_at(lookup.entry->node), lookup.entry->is_folded};
    pp_end_lookup(cache, lookup);
    if (pp_unlikely(!path.node))
        path = unwind(caller);
    else if (pp_unlikely(path.is_folded) && path.node == pp_local.seat->tree.overflow)
        pp_lose(PP_LOSS_PATHS, 1);
    pp_check_path(caller, path);
    return path;
}

pp_ref pp_remember_record(struct pp_cached_path *entry, enum pp_index_tag tag, uint32_t subject) {
    const struct pp_tree *tree = &pp_local.seat->tree;
    bool has_path = entry && entry->node != pp_ref_to(tree->overflow);
    pp_ref record =
        has_path ? pp_ref_of(pp_table_get(tree->index.table, pp_key(tag, entry->node, subject)))
                 : 0;
    if (record)
        entry->last_record = pp_key(tag, subject, record);
    return record;
}

struct pp_node *pp_capture_interrupted(const ucontext_t *context) {
    struct pp_walk *walk = pp_local.seat->walk;
    pp_walk_from_signal(walk, context);
    pp_finish_walk(walk);
    return pp_path_of_walk(&pp_local.seat->tree, walk).node;
}

static struct pp_site_list *list_with_room(pp_ref *ref, uint32_t count) {
    struct pp_site_list *list = *ref ? pp_at(*ref) : NULL;
    if (list)
        pp_publish(&list->count, 0);
    if (list && list->capacity >= count)
        return list;
    uint32_t capacity = list && 2 * list->capacity > count ? 2 * list->capacity : count;
    pp_enter_critical();
    if ((list = pp_begin_record(sizeof *list + capacity * sizeof *list->sites))) {
        list->capacity = (list->record.units * PP_UNIT - sizeof *list) / sizeof *list->sites;
        pp_publish(ref, pp_ref_of(pp_finish(list, PP_SITE_LIST)));
    }
    pp_leave_critical();
    return list;
}

void pp_capture_unfolded(const struct pp_caller *caller, pp_ref *ref) {
    struct pp_walk *walk = pp_local.seat->walk;
    pp_hold_signals();
    pp_walk_from_call(walk, caller, &caller->fp);
    pp_finish_walk(walk);
    struct pp_site_list *list = list_with_room(ref, walk->frame_count + walk->has_gap);
    if (list) {
        uint32_t count = 0;
        if (walk->has_gap)
            list->sites[count++] = pp_gap_site();
        for (uint32_t i = walk->frame_count; i--;)
            list->sites[count++] = pp_site_of(walk->frames[i].instruction);
        pp_publish(&list->count, count);
    }
    pp_release_signals();
}

struct pp_node *pp_node_of_past_call(uintptr_t return_address) {
    struct pp_tree *tree = &pp_local.seat->tree;
    struct pp_node *gap = pp_child(tree, tree->root, PP_INDEX_SITE, pp_gap_site());
    pp_ref site = pp_site_at(return_address, PP_RETURN_ADDRESS);
    return site ? pp_child(tree, gap, PP_INDEX_SITE, site) : gap;
}
