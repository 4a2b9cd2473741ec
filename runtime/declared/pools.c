#include "declared/pools.h"

#include "declared/table.h"

/* A pool that has blocks also has an entry with this key, which heads their ring. */
enum { HEAD = 0 };

static PP_PER_RECORDING struct pp_shard shards[PP_SHARDS];

/* For taking blocks out. Those that have to stay would pass for leaks, so that is counted. */
static bool lock_unless_empty(struct pp_shard *shard) {
    if (!pp_load(&shard->count))
        return false;
    if (pp_lock_shard(shard))
        return true;
    pp_lose(PP_LOSS_BLOCKS, 1);
    return false;
}

static struct pp_entry *add_block(struct pp_shard *shard, uintptr_t pool, uintptr_t address) {
    struct pp_entry *head = pp_find_entry(shard, pool, HEAD);
    struct pp_entry *entry = head || (head = pp_add_entry(shard, pool, HEAD))
                                 ? pp_add_entry(shard, pool, address)
                                 : NULL;
    if (entry)
        pp_join_ring(head, entry);
    return entry;
}

bool pp_add_pool_block(uintptr_t pool, uintptr_t address, struct pp_block block,
                       struct pp_block *replaced) {
    struct pp_shard *shard = &shards[pp_shard_index(pool)];
    if (!pp_lock_shard(shard))
        return false;
    struct pp_entry *entry = pp_find_entry(shard, pool, address);
    if (entry || (entry = add_block(shard, pool, address))) {
        *replaced = entry->block;
        entry->block = block;
    }
    pp_unlock_shard(shard);
    return entry;
}

/* The head goes with the last block. */
static struct pp_block take_block(struct pp_shard *shard, struct pp_entry *entry) {
    struct pp_block block = entry->block;
    if (entry->next == entry->previous)
        pp_remove_entry(shard, entry->next);
    pp_remove_entry(shard, entry);
    return block;
}

struct pp_block pp_take_pool_block(uintptr_t pool, uintptr_t address) {
    struct pp_shard *shard = &shards[pp_shard_index(pool)];
    struct pp_block block = {0};
    if (!lock_unless_empty(shard))
        return block;
    struct pp_entry *entry = pp_find_entry(shard, pool, address);
    if (entry)
        block = take_block(shard, entry);
    pp_unlock_shard(shard);
    return block;
}

void pp_clear_pool(uintptr_t pool) {
    struct pp_shard *shard = &shards[pp_shard_index(pool)];
    if (!lock_unless_empty(shard))
        return;
    struct pp_entry *head = pp_find_entry(shard, pool, HEAD);
    while (head && head->next != head) {
        pp_drop_block(head->next->block);
        pp_remove_entry(shard, head->next);
    }
    if (head)
        pp_remove_entry(shard, head);
    pp_unlock_shard(shard);
}

/* The entries stay until their pools are cleared, but no longer count. */
void pp_clear_all_pools(void) {
    for (struct pp_shard *shard = shards; shard < shards + PP_SHARDS && pp_lock_shard(shard);
         shard++) {
        PP_FOR_EACH_ENTRY(entry, shard) {
            pp_drop_block(entry->block);
            entry->block = (struct pp_block){0};
        }
        pp_unlock_shard(shard);
    }
}
