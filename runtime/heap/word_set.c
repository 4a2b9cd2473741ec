#include "heap/word_set.h"

enum { LEAF_SPAN = 1 << PP_LEAF_BITS, LEAF_GROUPS = LEAF_SPAN / PP_GROUP_SIZE };

/* Returns the table that PLACE points to. It is made first if PLACE holds null or PP_FULL_LEAF. */
static void *table_at(void *place, size_t size) {
    uint64_t **slot = place;
    uint64_t *old = pp_load(slot);
    while (!old || old == PP_FULL_LEAF) {
        uint64_t *table = pp_map_pages(size);
        if (!table)
            return NULL;
        for (size_t i = 0; old && i < size / sizeof *table; i++)
            table[i] = UINT64_MAX;
        if (__atomic_compare_exchange_n(slot, &old, table, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return table;
        pp_unmap_pages(table, size);
    }
    return old;
}

/* The range lies within LEAF. */
PP_INLINE void change_bits(const struct pp_word_set *set, uint64_t *leaf, uintptr_t start,
                           uintptr_t end, bool are_in) {
    uint64_t *last = leaf + pp_group_in_leaf(end - 1);
    uint64_t mask = UINT64_MAX << start / PP_WORD_SIZE % 64;
    for (uint64_t *group = leaf + pp_group_in_leaf(start); group <= last; group++) {
        mask &= group == last ? UINT64_MAX >> (63 - (end - 1) / PP_WORD_SIZE % 64) : UINT64_MAX;
        if (set->is_private || mask == UINT64_MAX)
            *group = are_in ? *group | mask : *group & ~mask;
        else if (are_in && ~*group & mask)
            __atomic_or_fetch(group, mask, __ATOMIC_RELAXED);
        else if (!are_in && *group & mask)
            __atomic_and_fetch(group, ~mask, __ATOMIC_RELAXED);
        mask = UINT64_MAX;
    }
}

/* The range lies within one leaf. */
static bool change_leaf(struct pp_word_set *set, uintptr_t start, uintptr_t end, bool are_in) {
    uint64_t ***root = table_at(&set->root, sizeof *root << PP_ROOT_BITS);
    uint64_t **branch = root ? table_at(&root[start >> (PP_LEAF_BITS + PP_BRANCH_BITS)],
                                        sizeof *branch << PP_BRANCH_BITS)
                             : NULL;
    if (!branch)
        return false;
    uint64_t **slot = &branch[start >> PP_LEAF_BITS & ((1 << PP_BRANCH_BITS) - 1)];
    uint64_t *leaf = pp_load(slot), *wanted = are_in ? PP_FULL_LEAF : NULL;
    if (leaf == wanted)
        return true;
    if (end - start == LEAF_SPAN && (!leaf || leaf == PP_FULL_LEAF)) {
        pp_publish(slot, wanted);
        return true;
    }
    if ((leaf = table_at(slot, LEAF_GROUPS * sizeof *leaf)))
        change_bits(set, leaf, start, end, are_in);
    return leaf;
}

__attribute__((noinline)) static void change_leaves(struct pp_word_set *set, uintptr_t start,
                                                    uintptr_t end, bool are_in) {
    end = end < PP_ADDRESS_MASK - PP_GROUP_SIZE ? end : PP_ADDRESS_MASK - PP_GROUP_SIZE;
    while (start < end) {
        uintptr_t next = (start | (LEAF_SPAN - 1)) + 1;
        if (!change_leaf(set, start, next < end ? next : end, are_in))
            set->is_wrong = true;
        start = next;
    }
}

void pp_change_words(struct pp_word_set *set, uintptr_t start, uintptr_t end, bool are_in) {
    bool is_in_one_leaf = start < end && (start ^ (end - 1)) < LEAF_SPAN;
    uint64_t *leaf = is_in_one_leaf ? pp_leaf_of(set, start) : NULL;
    if (leaf && leaf != PP_FULL_LEAF)
        change_bits(set, leaf, start, end, are_in);
    else
        change_leaves(set, start, end, are_in);
}

uintptr_t pp_next_word_outside(const struct pp_word_set *set, uintptr_t address) {
    uint64_t outside = ~pp_word_group(set, address) & UINT64_MAX << address / PP_WORD_SIZE % 64;
    for (address -= address % PP_GROUP_SIZE; !outside; outside = ~pp_word_group(set, address))
        address += PP_GROUP_SIZE;
    return address + PP_WORD_SIZE * (uintptr_t)__builtin_ctzll(outside);
}

uintptr_t pp_last_word_outside(const struct pp_word_set *set, uintptr_t address) {
    uint64_t outside =
        ~pp_word_group(set, address) & UINT64_MAX >> (63 - address / PP_WORD_SIZE % 64);
    for (address -= address % PP_GROUP_SIZE; !outside; outside = ~pp_word_group(set, address))
        address -= PP_GROUP_SIZE;
    return address + PP_WORD_SIZE * (uintptr_t)(63 - __builtin_clzll(outside));
}
