/* A hash table of structs that start with their key. An entry never moves, and `entries` lists them
   in the order in which they were added. A map of all zeros is empty and uses the shared pool; set
   `entries.pool` to use another. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>

struct map {
    struct list entries; /* may be sorted */
    struct htab *table;
};

/* The entry whose first `key_size` bytes are those of `key`, or NULL. */
void *map_find(const struct map *map, const void *key, size_t key_size);
/* The same, but adds a copy of `entry` if there is none. */
void *map_intern(struct map *map, const void *entry, size_t key_size, size_t entry_size);
/* Returns the map's copy of `text`, so that equal texts give equal pointers. The map must hold only
   texts. */
const char *map_intern_text(struct map *map, const char *text);

/* For a map that is a set of numbers or addresses. set_add returns whether the member is new. */
bool set_add(struct map *set, uint64_t member);
bool set_has(const struct map *set, uint64_t member);

/* The same for a struct whose key is all the members before `first_value`. The key is compared as
   bytes, so there must be no padding among or after those members. */
#define MAP_FIND(map, entry, first_value)                                                          \
    map_find(map, entry, offsetof(__typeof__(*(entry)), first_value))
#define MAP_INTERN(map, entry, first_value)                                                        \
    map_intern(map, entry, offsetof(__typeof__(*(entry)), first_value), sizeof *(entry))

/* A bare table of pointers from libiberty's hashtab.h, for uses where a map would take too much
   memory. */
struct htab *table_in_pool(struct objalloc *pool, unsigned (*hash)(const void *item),
                           int (*is_equal)(const void *item, const void *wanted));

static inline uint64_t hash_with(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

#endif
