#include "paths/cache.h"

#include "base/recording.h"
#include "base/text.h"

enum { FIRST_SIZE = 16 << 10, LARGEST_SIZE = 16 << 20, GROWTH = 4, BYTES_PER_BUCKET = 128 };

static uint32_t size_of_buckets(const struct pp_path_cache *cache) {
    return cache->size / BYTES_PER_BUCKET * sizeof(void *);
}

static void forget_entries(struct pp_path_cache *cache) {
    pp_zero(cache->buckets, size_of_buckets(cache));
    if (!cache->lookups_under_way)
        cache->used = size_of_buckets(cache);
}

/* A full cache starts again, larger if it may be. The paths that matter soon come back. */
static void start_again(struct pp_path_cache *cache) {
    uint32_t size = cache->size ? GROWTH * cache->size : FIRST_SIZE;
    void *larger = size <= LARGEST_SIZE ? pp_map_pages(size) : NULL;
    if (!larger) {
        forget_entries(cache);
        return;
    }
    if (cache->buckets)
        pp_unmap_pages(cache->buckets, cache->size);
    cache->buckets = larger;
    cache->size = size;
    cache->shift = (uint32_t)__builtin_clzll(size / BYTES_PER_BUCKET - 1);
    cache->used = size_of_buckets(cache);
}

void pp_cache_path(struct pp_path_cache *cache, const struct pp_caller *caller,
                   const struct pp_walk *walk, struct pp_node *node, bool is_folded,
                   uint32_t generation) {
    if (walk->read_count > PP_MOST_READS || walk->has_leapt)
        return;
    if (cache->generation != generation)
        forget_entries(cache);
    size_t most_needed =
        sizeof(struct pp_cached_path) + (walk->read_count + 1) * sizeof *walk->reads;
    if (cache->size - cache->used < most_needed && !cache->lookups_under_way)
        start_again(cache);
    if (cache->size - cache->used < most_needed)
        return;
    cache->generation = generation;

    struct pp_cache_search search = pp_search_cache(cache, caller);
    if (search.found || search.words_matched > walk->read_count)
        return;
    struct pp_cached_path **bucket = pp_bucket_for(cache, search.keys);
    struct pp_cached_path *entry = (struct pp_cached_path *)((char *)cache->buckets + cache->used);
    uint32_t word_count = walk->read_count - (uint32_t)search.words_matched;
    *entry = (struct pp_cached_path){
        {search.keys[0], search.keys[1]}, *bucket, 0, pp_ref_to(node), is_folded};
    pp_copy(entry->words, walk->reads + search.words_matched, word_count * sizeof *entry->words);
    entry->words[word_count] = (struct pp_stack_word){entry->keys, ~entry->keys[0]};
    pp_assert((char *)&entry->words[word_count + 1] <= (char *)cache->buckets + cache->size);
    cache->used += sizeof *entry + (word_count + 1) * sizeof *entry->words;
    *bucket = entry;
}
