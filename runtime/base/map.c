#include "base/map.h"

enum { FIRST_CAPACITY = 64 };

static void put(struct pp_map_table *table, uint64_t key, void *value) {
    pp_assert(key && table->count < pp_capacity_of(table));
    uint64_t offset = pp_first_offset(table, key);
    struct pp_map_entry *entry = pp_entry_at(table, offset);
    while (entry->key && entry->key != key) {
        offset += sizeof *entry;
        entry = pp_entry_at(table, offset);
    }
    table->count += !entry->key;
    pp_publish(&entry->value, value);
    pp_publish(&entry->key, key);
}

struct pp_map_table *pp_make_table(size_t capacity) {
    struct pp_map_table *table = pp_allocate(sizeof *table + capacity * sizeof *table->entries);
    if (table) {
        table->mask = (capacity - 1) * sizeof *table->entries;
        table->shift = (uint32_t)__builtin_clzll(table->mask);
    }
    return table;
}

bool pp_map_reserve(struct pp_map *map) {
    pp_assert(pp_is_in_critical());
    if (map->table && 2 * ((size_t)map->table->count + 1) <= pp_capacity_of(map->table))
        return true;
    struct pp_map_table *larger =
        pp_make_table(map->table ? 2 * pp_capacity_of(map->table) : FIRST_CAPACITY);
    if (!larger)
        return false;
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(map, entry));)
        put(larger, entry->key, entry->value);
    pp_publish(&map->table, larger);
    return true;
}

void *pp_map_put(struct pp_map *map, uint64_t key, void *value) {
    if (pp_map_reserve(map))
        put(map->table, key, value);
    return value;
}

void pp_map_clear(struct pp_map *map) {
    if (!map->table)
        return;
    for (size_t i = 0; i < pp_capacity_of(map->table); i++) {
        pp_publish(&map->table->entries[i].key, 0);
        pp_publish(&map->table->entries[i].value, NULL);
    }
    map->table->count = 0;
}

struct pp_map_entry *pp_map_next(const struct pp_map *map, struct pp_map_entry *previous) {
    if (!map->table)
        return NULL;
    struct pp_map_entry *end = map->table->entries + pp_capacity_of(map->table);
    for (struct pp_map_entry *at = previous ? previous + 1 : map->table->entries; at < end; at++)
        if (at->value)
            return at;
    return NULL;
}
