#include "base/map.h"

#include "base/pool.h"

#include <libiberty/hashtab.h>
#include <stdint.h>
#include <string.h>

/* The header before each entry. The table's callbacks get only this pointer, so the hash and the
   key's size are kept here. */
struct stored {
    hashval_t hash;
    uint32_t key_size;
    unsigned char entry[];
};

struct wanted {
    hashval_t hash;
    size_t key_size;
    const void *key;
};

static hashval_t stored_hash(const void *stored) {
    return ((const struct stored *)stored)->hash;
}

static int is_wanted(const void *candidate, const void *query) {
    const struct stored *stored = candidate;
    const struct wanted *wanted = query;
    return stored->hash == wanted->hash && stored->key_size == wanted->key_size &&
           memcmp(stored->entry, wanted->key, wanted->key_size) == 0;
}

/* The size goes before the slots, so that a table that has been outgrown can be given back. */
static void *allocate_slots(void *pool, size_t count, size_t size) {
    size_t *block = pool_alloc(pool, sizeof *block + count * size);
    *block = count * size;
    return block + 1;
}

static void release_slots(void *pool, void *slots) {
    (void)pool;
    pool_clear(slots, ((size_t *)slots)[-1]);
}

struct htab *table_in_pool(struct objalloc *pool, htab_hash hash, htab_eq is_equal) {
    return htab_create_alloc_ex(1, hash, is_equal, NULL, pool, allocate_slots, release_slots);
}

/* Most keys are a few pointers, for which iterative_hash takes several times as long. */
static struct wanted wanted_key(const void *key, size_t key_size) {
    if (key_size % sizeof(uint64_t))
        return (struct wanted){iterative_hash(key, key_size, 0), key_size, key};
    uint64_t hash = 0, word;
    for (size_t at = 0; at < key_size; at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = hash_with(hash, word);
    }
    return (struct wanted){(hashval_t)hash, key_size, key};
}

void *map_find(const struct map *map, const void *key, size_t key_size) {
    if (!map->table)
        return NULL;
    struct wanted wanted = wanted_key(key, key_size);
    struct stored *stored = htab_find_with_hash(map->table, &wanted, wanted.hash);
    return stored ? stored->entry : NULL;
}

void *map_intern(struct map *map, const void *entry, size_t key_size, size_t entry_size) {
    struct objalloc *pool = map->entries.pool;
    if (!map->table)
        map->table = table_in_pool(pool, stored_hash, is_wanted);
    struct wanted wanted = wanted_key(entry, key_size);
    void **slot = htab_find_slot_with_hash(map->table, &wanted, wanted.hash, INSERT);
    struct stored *stored = *slot;
    if (!stored) {
        *slot = stored = pool_alloc(pool, sizeof *stored + entry_size);
        stored->hash = wanted.hash;
        stored->key_size = (uint32_t)key_size;
        memcpy(stored->entry, entry, entry_size);
        list_add(&map->entries, stored->entry);
    }
    return stored->entry;
}

const char *map_intern_text(struct map *map, const char *text) {
    size_t size = strlen(text) + 1;
    return map_intern(map, text, size, size);
}

bool set_add(struct map *set, uint64_t member) {
    size_t count = set->entries.count;
    map_intern(set, &member, sizeof member, sizeof member);
    return set->entries.count > count;
}

bool set_has(const struct map *set, uint64_t member) {
    return map_find(set, &member, sizeof member);
}
