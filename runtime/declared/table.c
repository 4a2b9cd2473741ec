#include "declared/table.h"

#include <sys/single_threaded.h>

enum { FIRST_CAPACITY = 512, ENTRIES_AT_A_TIME = 256 };

static __thread bool is_busy;

bool pp_lock_shard(struct pp_shard *shard) {
    if (pp_unlikely(is_busy))
        return false;
    is_busy = true;
    pp_in_order();
    if (__libc_single_threaded || pp_take_spin_lock(&shard->lock))
        return true;
    return is_busy = false;
}

void pp_unlock_shard(struct pp_shard *shard) {
    pp_free_spin_lock(&shard->lock);
    pp_in_order();
    is_busy = false;
}

static struct pp_entry **bucket_of(const struct pp_shard *shard, uint64_t owner, uint64_t key) {
    return &shard->buckets[((key + 3 * owner) * 0x9e3779b97f4a7c15 >> 32) & (shard->capacity - 1)];
}

struct pp_entry *pp_find_entry(const struct pp_shard *shard, uint64_t owner, uint64_t key) {
    struct pp_entry *entry = shard->count ? *bucket_of(shard, owner, key) : NULL;
    while (entry && (entry->key != key || entry->owner != owner))
        entry = entry->next_in_bucket;
    return entry;
}

static void list_entry(struct pp_shard *shard, struct pp_entry *entry) {
    struct pp_entry **bucket = bucket_of(shard, entry->owner, entry->key);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

__attribute__((noinline)) static bool grow(struct pp_shard *shard) {
    struct pp_entry **old = shard->buckets;
    uint32_t old_capacity = shard->capacity;
    uint32_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct pp_entry **buckets = capacity ? pp_map_pages(capacity * sizeof(void *)) : NULL;
    if (!buckets)
        return false;
    shard->buckets = buckets;
    shard->capacity = capacity;
    for (uint32_t i = 0; old && i < old_capacity; i++) {
        for (struct pp_entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            list_entry(shard, entry);
        }
    }
    if (old)
        pp_unmap_pages(old, old_capacity * sizeof(void *));
    return true;
}

__attribute__((noinline)) static bool add_spares(struct pp_shard *shard) {
    pp_enter_critical();
    struct pp_entry *entries = pp_allocate(ENTRIES_AT_A_TIME * sizeof *entries);
    pp_leave_critical();
    for (size_t i = 0; entries && i + 1 < ENTRIES_AT_A_TIME; i++)
        entries[i].next_in_bucket = &entries[i + 1];
    shard->spare = entries;
    return entries;
}

struct pp_entry *pp_add_entry(struct pp_shard *shard, uint64_t owner, uint64_t key) {
    if ((shard->count == shard->capacity && !grow(shard)) || (!shard->spare && !add_spares(shard)))
        return NULL;
    struct pp_entry *entry = shard->spare;
    shard->spare = entry->next_in_bucket;
    *entry = (struct pp_entry){NULL, entry, entry, owner, key, .handle = NULL};
    list_entry(shard, entry);
    shard->count++;
    return entry;
}

void pp_remove_entry(struct pp_shard *shard, struct pp_entry *entry) {
    struct pp_entry **link = bucket_of(shard, entry->owner, entry->key);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    pp_leave_ring(entry);
    entry->next_in_bucket = shard->spare;
    shard->spare = entry;
    shard->count--;
}
