/* A hash table whose entries come and go, in shards that each have a lock. Each entry is also on a
   ring, by which its user finds a pool's blocks or the oldest released handle. */
#ifndef PROFPLUG_RUNTIME_DECLARED_TABLE_H
#define PROFPLUG_RUNTIME_DECLARED_TABLE_H

#include "base/spin_lock.h"
#include "heap/blocks.h"

struct pp_entry {
    struct pp_entry *next_in_bucket;
    struct pp_entry *previous, *next; /* on its ring */
    uint64_t owner, key;
    union {
        struct pp_block block;
        struct {
            struct pp_handle *handle;
            uint64_t serial;          /* among its thread's acquisitions */
            uint32_t spare_releases;  /* how often it was acquired again while it was held */
            int32_t releasing_thread; /* whose release of it is under way, or 0 */
        };
    };
};

enum { PP_SHARD_BITS = 6, PP_SHARDS = 1 << PP_SHARD_BITS };

/* A zeroed one is empty. */
struct pp_shard {
    _Alignas(PP_UNIT) pp_spin_lock lock;
    uint32_t count, capacity;
    struct pp_entry **buckets;
    struct pp_entry *spare;
};

PP_INLINE size_t pp_shard_index(uint64_t key) {
    return key * 0xbf58476d1ce4e5b9 >> (64 - PP_SHARD_BITS);
}

/* False in a signal handler that has interrupted the use of a shard, or if the lock is stuck. */
bool pp_lock_shard(struct pp_shard *shard);
void pp_unlock_shard(struct pp_shard *shard);

/* The rest need the shard's lock. */
struct pp_entry *pp_find_entry(const struct pp_shard *shard, uint64_t owner, uint64_t key);

/* An entry that is alone on its ring, with zeros for its contents. Null if there is no room. */
struct pp_entry *pp_add_entry(struct pp_shard *shard, uint64_t owner, uint64_t key);

void pp_remove_entry(struct pp_shard *shard, struct pp_entry *entry);

PP_INLINE void pp_leave_ring(struct pp_entry *entry) {
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
    entry->previous = entry->next = entry;
}

/* ENTRY must be alone. It comes last on the ring that starts at HEAD. */
PP_INLINE void pp_join_ring(struct pp_entry *head, struct pp_entry *entry) {
    entry->next = head;
    entry->previous = head->previous;
    head->previous = entry->previous->next = entry;
}

#define PP_FOR_EACH_ENTRY(entry, shard)                                                            \
    for (uint32_t bucket_ = 0; bucket_ < (shard)->capacity; bucket_++)                             \
        for (struct pp_entry * (entry) = (shard)->buckets[bucket_]; (entry);                       \
             (entry) = (entry)->next_in_bucket)

#endif
