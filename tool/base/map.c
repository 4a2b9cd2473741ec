#include "base/map.h"

#include "base/pool.h"

#include <libiberty/hashtab.h>
#include <stdint.h>
#include <string.h>

/* Precedes each entry, because the table's callbacks are given nothing else. */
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

static void *allocate_slots(void *pool, size_t count, size_t size) {
    return pool_alloc(pool, count * size);
}

static struct wanted wanted_key(const void *key, size_t key_size) {
    return (struct wanted){iterative_hash(key, key_size, 0), key_size, key};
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
        map->table =
            htab_create_alloc_ex(1, stored_hash, is_wanted, NULL, pool, allocate_slots, NULL);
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
