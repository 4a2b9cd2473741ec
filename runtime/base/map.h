/* A hash table from nonzero words to pointers. Anyone may read it at any time, with no lock; it
   changes only within the critical section. A zeroed one is empty. */
#ifndef PROFPLUG_RUNTIME_MAP_H
#define PROFPLUG_RUNTIME_MAP_H

#include "base/system.h"

struct pp_map_entry {
    uint64_t key;
    void *value;
};

/* An outgrown table is never freed, since a reader may still be in it. */
struct pp_map_table {
    uint64_t mask;  /* of byte offsets into `entries` */
    uint32_t shift; /* turns a hash into an offset, by keeping its top bits */
    uint32_t count;
    struct pp_map_entry entries[];
};

struct pp_map {
    struct pp_map_table *table;
};

/* A key made of two references or function numbers, and one of 16 tags. */
PP_INLINE uint64_t pp_key(unsigned tag, uint32_t first, uint32_t second) {
    pp_assert(tag < 16 && first < 1U << 30 && second < 1U << 30);
    return (uint64_t)tag << 60 | (uint64_t)first << 30 | second;
}

/* An empty table for CAPACITY entries, a power of two; or null. Only within the critical section.
 */
struct pp_map_table *pp_make_table(size_t capacity);

PP_INLINE size_t pp_capacity_of(const struct pp_map_table *table) {
    return table->mask / sizeof(struct pp_map_entry) + 1;
}

PP_INLINE uint64_t pp_first_offset(const struct pp_map_table *table, uint64_t key) {
    return (key * 0x9e3779b97f4a7c15) >> table->shift;
}

PP_INLINE struct pp_map_entry *pp_entry_at(struct pp_map_table *table, uint64_t offset) {
    return (struct pp_map_entry *)((char *)table->entries + (offset & table->mask));
}

/* For a table that is known to exist. */
PP_INLINE void *pp_table_get(struct pp_map_table *table, uint64_t key) {
    for (uint64_t offset = pp_first_offset(table, key);; offset += sizeof(struct pp_map_entry)) {
        struct pp_map_entry *entry = pp_entry_at(table, offset);
        uint64_t found = pp_load(&entry->key);
        if (pp_likely(found == key))
            return pp_load(&entry->value);
        if (!found)
            return NULL;
    }
}

PP_INLINE void *pp_map_get(const struct pp_map *map, uint64_t key) {
    struct pp_map_table *table = pp_load(&map->table);
    return pp_likely(table) ? pp_table_get(table, key) : NULL;
}

/* Makes sure that the next pp_map_put succeeds, so that nothing is created only to be lost. */
bool pp_map_reserve(struct pp_map *map);

/* Stores VALUE under KEY, and returns it. A null VALUE erases the key. */
void *pp_map_put(struct pp_map *map, uint64_t key, void *value);

/* Empties it in place, so a reader meanwhile may get the value of another key. */
void pp_map_clear(struct pp_map *map);

/* For iterating: the next entry after PREVIOUS, or the first if that is null. Only within the
   critical section. */
struct pp_map_entry *pp_map_next(const struct pp_map *map, struct pp_map_entry *previous);

#endif
