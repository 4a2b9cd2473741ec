/* A bitmap of the address space, with one bit for each 8-byte word, kept as a radix tree of three
   levels. A range of addresses includes every word that it touches. A zeroed set is empty. Threads
   may change different words of one set at once. */
#ifndef PROFPLUG_RUNTIME_HEAP_WORD_SET_H
#define PROFPLUG_RUNTIME_HEAP_WORD_SET_H

#include "base/system.h"

enum {
    PP_WORD_SIZE = 8,
    PP_GROUP_SIZE = 64 * PP_WORD_SIZE, /* the bytes whose bits make one number */
    PP_LEAF_BITS = 21,
    PP_BRANCH_BITS = 14,
    PP_ROOT_BITS = 13,
};

/* The bits above these may be a tag. */
#define PP_ADDRESS_MASK ((1ULL << (PP_LEAF_BITS + PP_BRANCH_BITS + PP_ROOT_BITS)) - 1)

/* Stands for a leaf with all bits set, so that a huge range takes next to no memory. */
#define PP_FULL_LEAF ((uint64_t *)1)

struct pp_word_set {
    uint64_t ***root;
    bool is_wrong;   /* a change found no memory */
    bool is_private; /* only one thread uses it, so it needs no atomic operations */
};

void pp_change_words(struct pp_word_set *set, uintptr_t start, uintptr_t end, bool are_in);

/* The leaf that covers ADDRESS. It is null if none of its words is in the set, and may be
   PP_FULL_LEAF. */
PP_INLINE uint64_t *pp_leaf_of(const struct pp_word_set *set, uintptr_t address) {
    uint64_t **branch = set->root ? set->root[address >> (PP_LEAF_BITS + PP_BRANCH_BITS)] : NULL;
    return branch ? branch[address >> PP_LEAF_BITS & ((1 << PP_BRANCH_BITS) - 1)] : NULL;
}

PP_INLINE size_t pp_group_in_leaf(uintptr_t address) {
    return (address & ((1 << PP_LEAF_BITS) - 1)) / PP_GROUP_SIZE;
}

/* The bits of the group of words that ADDRESS lies in, lowest address first. */
PP_INLINE uint64_t pp_word_group(const struct pp_word_set *set, uintptr_t address) {
    const uint64_t *leaf = pp_leaf_of(set, address);
    if (!leaf || leaf == PP_FULL_LEAF)
        return leaf ? UINT64_MAX : 0;
    return leaf[pp_group_in_leaf(address)];
}

PP_INLINE bool pp_has_word(const struct pp_word_set *set, uintptr_t address) {
    return pp_word_group(set, address) >> (address / PP_WORD_SIZE % 64) & 1;
}

/* The address of the first word from ADDRESS upwards, or downwards, that is not in the set. */
uintptr_t pp_next_word_outside(const struct pp_word_set *set, uintptr_t address);
uintptr_t pp_last_word_outside(const struct pp_word_set *set, uintptr_t address);

#endif
