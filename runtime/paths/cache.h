/* A thread's cache of paths, which spares most events the unwinding.

   A walk is decided by where it starts and by the stack words that it reads. So an entry is filed
   under a return address and a stack pointer, and lists those words. If all still have their
   values, a walk would find the same path. Paths that start alike part at the first word that
   differs, and the rest of each is filed under that word and the value that it has there:

       (pc, sp) -> [a=1] [b=2] [c=3] -> main;f;g
                           `- b=7: [d=4] -> main;h;g

   A word is read only after all before it have matched, so it is one that a walk would read too.
   Unlike a walk, a lookup does not ask whether it can be read. So no entry has a word that seems to
   lie on another stack, unless that is the thread's own. */
#ifndef PROFPLUG_RUNTIME_PATH_CACHE_H
#define PROFPLUG_RUNTIME_PATH_CACHE_H

#include "base/recording.h"
#include "paths/walk.h"

struct pp_cached_path {
    uintptr_t keys[2];
    struct pp_cached_path *next; /* in its bucket */
    uint64_t last_record;        /* pp_key(tag, subject, record): see pp_record_of_call */
    pp_ref node;
    bool is_folded;
    /* Ends with a sentinel, which points at `keys` and never matches. */
    struct pp_stack_word words[];
};

/* One mapping holds the buckets, and then the entries in the order of their making. */
struct pp_path_cache {
    struct pp_cached_path **buckets;
    uint32_t shift;      /* turns a hash into a bucket's index, by keeping its top bits */
    uint32_t generation; /* pp.generations.code when its entries were made, or 0 */
    uintptr_t caller_fp; /* where entries look for the frame pointer of the call being looked up */
    /* A signal handler must not take entries away from under the lookup that it interrupted. */
    uint32_t lookups_under_way;
    uint32_t size, used;
};

PP_INLINE struct pp_cached_path **pp_bucket_for(const struct pp_path_cache *cache,
                                                const uintptr_t keys[2]) {
    return &cache->buckets[(keys[0] + (keys[1] << 20)) * 0x9e3779b97f4a7c15 >> cache->shift];
}

struct pp_cache_search {
    struct pp_cached_path *found;
    /* After a miss: the keys to file the new path under, and how many of its words have matched on
       the way to them. */
    uintptr_t keys[2];
    size_t words_matched;
};

PP_INLINE struct pp_cache_search pp_search_cache(const struct pp_path_cache *cache,
                                                 const struct pp_caller *caller) {
    struct pp_cache_search search = {NULL, {caller->pc, caller->sp}, 0};
    for (;;) {
        struct pp_cached_path *entry = *pp_bucket_for(cache, search.keys);
        while (entry && (entry->keys[0] != search.keys[0] || entry->keys[1] != search.keys[1]))
            entry = entry->next;
        if (pp_unlikely(!entry))
            return search;
        const struct pp_stack_word *word = entry->words;
#pragma GCC unroll 4
        while (*word->slot == word->value)
            word++;
        if (pp_likely(word->slot == entry->keys)) {
            search.found = entry;
            return search;
        }
        search.keys[0] = (uintptr_t)word;
        search.keys[1] = *word->slot;
        search.words_matched += (size_t)(word - entry->words) + 1;
    }
}

/* A lookup of the call that CALLER made. Its entry, or null, may be used until pp_end_lookup. */
struct pp_lookup {
    struct pp_cached_path *entry;
    uintptr_t interrupted_fp;
};

PP_INLINE struct pp_lookup pp_begin_lookup(struct pp_path_cache *cache,
                                           const struct pp_caller *caller) {
    struct pp_lookup lookup = {NULL, cache->caller_fp};
    cache->caller_fp = caller->fp;
    cache->lookups_under_way++;
    pp_in_order();
    if (pp_likely(cache->generation == pp_load(&pp.generations.code)))
        lookup.entry = pp_search_cache(cache, caller).found;
    return lookup;
}

PP_INLINE void pp_end_lookup(struct pp_path_cache *cache, struct pp_lookup lookup) {
    pp_assert(cache->lookups_under_way);
    pp_in_order();
    cache->lookups_under_way--;
    cache->caller_fp = lookup.interrupted_fp;
}

/* Adds the path that WALK has just found from CALLER, if there is room. Only while signals are
   held. */
void pp_cache_path(struct pp_path_cache *cache, const struct pp_caller *caller,
                   const struct pp_walk *walk, struct pp_node *node, bool is_folded,
                   uint32_t generation);

/* Empties the cache for a new thread, whose start routine may differ. */
PP_INLINE void pp_outdate_cache(struct pp_path_cache *cache) {
    cache->generation = cache->lookups_under_way = 0;
}

#endif
