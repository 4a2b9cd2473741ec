/* Amounts charged to call paths: descriptors, heap blocks and the program's own counters. */
#ifndef PROFPLUG_RUNTIME_TALLY_H
#define PROFPLUG_RUNTIME_TALLY_H

#include "paths/capture.h"

struct pp_tally *pp_add_tally(struct pp_tree *tree, struct pp_node *node, uint32_t resource);

/* The tally of RESOURCE at NODE of TREE, or null if there is no room. */
PP_INLINE struct pp_tally *pp_tally_in(struct pp_tree *tree, struct pp_node *node,
                                       uint32_t resource) {
    struct pp_tally *tally = pp_table_get(pp_load(&tree->index.table),
                                          pp_key(PP_INDEX_TALLY, pp_ref_to(node), resource));
    return pp_likely(tally) ? tally : pp_add_tally(tree, node, resource);
}

/* The same in the calling thread's tree. */
PP_INLINE struct pp_tally *pp_tally_at(struct pp_node *node, uint32_t resource) {
    return pp_tally_in(&pp_local.seat->tree, node, resource);
}

/* The same for the path of the call that CALLER made. */
PP_INLINE struct pp_tally *pp_tally_of_call(const struct pp_caller *caller, uint32_t resource) {
    struct pp_tally *tally = pp_record_of_call(caller, PP_INDEX_TALLY, resource);
    return pp_likely(tally) ? tally : pp_tally_at(pp_node_of(caller), resource);
}

/* Adds COUNT things whose amounts sum to AMOUNT. The largest of them was LARGEST. */
PP_INLINE void pp_charge_many(struct pp_tally *tally, uint64_t count, int64_t amount,
                              int64_t largest) {
    pp_own_add(&tally->count, count);
    pp_own_add((uint64_t *)&tally->value, (uint64_t)amount);
    if (largest > tally->largest)
        tally->largest = largest;
}

PP_INLINE void pp_charge(struct pp_tally *tally, int64_t amount) {
    pp_charge_many(tally, 1, amount, amount);
}

/* Adds AMOUNT to LEVEL, keeps its peak up to date, and returns the new value. */
PP_INLINE int64_t pp_raise_level(struct pp_level *level, int64_t amount) {
    int64_t value = pp_shared_add(&level->value, amount);
    int64_t peak = pp_load(&level->peak);
    while (value > peak && !__atomic_compare_exchange_n(&level->peak, &peak, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return value;
}

PP_INLINE void pp_reset_peak(struct pp_level *level) {
    level->peak = level->value;
}

/* GAUGE's path gains or loses COUNT things, whose amounts sum to AMOUNT. Any thread may call these.
   Both also change TOTAL, the level of the whole process, and return its new value. */
PP_INLINE int64_t pp_raise_gauge(pp_ref gauge, struct pp_level *total, int64_t count,
                                 int64_t amount) {
    struct pp_gauge *record = pp_record_at(gauge, PP_GAUGE);
    pp_shared_add(&record->count, count);
    pp_raise_level(&record->level, amount);
    return pp_raise_level(total, amount);
}

PP_INLINE int64_t pp_lower_gauge(pp_ref gauge, struct pp_level *total, int64_t count,
                                 int64_t amount) {
    struct pp_gauge *record = pp_record_at(gauge, PP_GAUGE);
    pp_shared_add(&record->count, -count);
    pp_shared_add(&record->level.value, -amount);
    return pp_shared_add(&total->value, -amount);
}

/* Counts one thing that was opened at node OPENED and closed at node CLOSED. RESOURCE is a
   pp_declared_resource, or 0 for a descriptor. */
void pp_count_closing(pp_ref opened, pp_ref closed, pp_ref resource);

#endif
