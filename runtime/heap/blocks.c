#include "heap/blocks.h"

#include "base/spin_lock.h"
#include "heap/former_blocks.h"
#include "heap/levels.h"
#include "paths/tally.h"

#include <sys/single_threaded.h>

enum { SHARDS = 256, REGION_BITS = 18, ADDRESS_BITS = 48, PICKS_SHIFT = 62, FIRST_CAPACITY = 256 };

/* To fit in 16 bytes, `address` also holds the size's high bits from ADDRESS_BITS up, and the picks
   from PICKS_SHIFT up. */
struct entry {
    uint64_t address;
    uint32_t size;
    pp_ref gauge;
};

/* Allocators give each thread regions of its own, so threads mostly keep to different shards. */
static PP_PER_RECORDING struct shard {
    _Alignas(PP_UNIT) pp_spin_lock lock;
    uint8_t shift; /* turns a hash into an index, by keeping its top bits */
    size_t count, capacity;
    struct entry *entries;
} shards[SHARDS];

PP_PER_RECORDING uint32_t *pp_block_filter;
/* Set if a free could not lock its shard. That block stays in the table, and mem:lost would report
   it. */
static PP_PER_RECORDING bool has_stale_blocks;

/* A signal handler that allocates must not wait for the shard that it interrupted. */
static __thread bool is_busy;

/* ---- The table ---- */

static uint64_t bare(uint64_t address) {
    return address & ((1ULL << ADDRESS_BITS) - 1);
}

PP_INLINE size_t home_of(const struct shard *shard, uint64_t address) {
    return (bare(address) >> 4) * 0x9e3779b97f4a7c15 >> shard->shift;
}

PP_INLINE struct shard *lock_shard(struct shard *shard) {
    if (pp_unlikely(is_busy))
        return NULL;
    is_busy = true;
    pp_in_order();
    if (__libc_single_threaded || pp_take_spin_lock(&shard->lock))
        return shard;
    is_busy = false;
    return NULL;
}

PP_INLINE void unlock_shard(struct shard *shard) {
    pp_free_spin_lock(&shard->lock);
    is_busy = false;
}

PP_INLINE struct shard *shard_of(uintptr_t address) {
    return &shards[(uint32_t)(bare(address) >> REGION_BITS) * 0x9e3779b1 >> 24];
}

/* The entry for ADDRESS, or the empty one where it belongs. */
PP_INLINE struct entry *find(const struct shard *shard, uint64_t address) {
    size_t i = home_of(shard, address);
    while (shard->entries[i].address && bare(shard->entries[i].address ^ address))
        i = (i + 1) & (shard->capacity - 1);
    return &shard->entries[i];
}

__attribute__((noinline)) static bool grow(struct shard *shard) {
    struct entry *old = shard->entries;
    size_t old_capacity = shard->capacity;
    size_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct entry *entries = pp_map_pages(capacity * sizeof *entries);
    if (!entries)
        return false;
    shard->entries = entries;
    shard->capacity = capacity;
    shard->shift = (uint8_t)__builtin_clzll(capacity - 1);
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].address)
            *find(shard, old[i].address) = old[i];
    if (old)
        pp_unmap_pages(old, old_capacity * sizeof *old);
    return true;
}

static struct pp_block block_in(const struct entry *entry) {
    uint64_t high_size = (entry->address & ((1ULL << PICKS_SHIFT) - 1)) >> ADDRESS_BITS;
    return (struct pp_block){high_size << 32 | entry->size, entry->gauge,
                             (uint32_t)(entry->address >> PICKS_SHIFT)};
}

__attribute__((noinline)) static bool has_filter(void) {
    if (!pp_load(&pp_block_filter)) {
        pp_enter_critical();
        if (!pp_block_filter)
            pp_publish(&pp_block_filter,
                       pp_allocate(sizeof *pp_block_filter << PP_BLOCK_FILTER_BITS));
        pp_leave_critical();
    }
    return pp_block_filter;
}

PP_INLINE void count_in_filter(uintptr_t address, int change) {
    uint32_t *filter = pp.tracked & PP_WORD_MEM ? NULL : pp_load(&pp_block_filter);
    if (filter)
        pp_shared_add(&filter[pp_filter_index(address)], (uint32_t)change);
}

bool pp_add_block(uintptr_t address, struct pp_block block, struct pp_block *replaced) {
    if (!(pp.tracked & PP_WORD_MEM) && !has_filter())
        return false;
    struct shard *shard = lock_shard(shard_of(address));
    if (!shard)
        return false;
    bool has_room = 2 * shard->count < shard->capacity || grow(shard);
    if (has_room) {
        struct entry *entry = find(shard, address);
        *replaced = block_in(entry);
        shard->count += !entry->address;
        count_in_filter(address, !entry->address);
        *entry = (struct entry){bare(address) | block.size >> 32 << ADDRESS_BITS |
                                    (uint64_t)block.picks << PICKS_SHIFT,
                                (uint32_t)block.size, block.gauge};
    }
    unlock_shard(shard);
    return has_room;
}

/* The table uses linear probing, so later entries move back into the hole. Otherwise a search would
   stop there too early. */
static void remove_entry(struct shard *shard, size_t hole) {
    pp_assert(is_busy && shard->count && shard->count < shard->capacity);
    size_t mask = shard->capacity - 1;
    for (size_t i = (hole + 1) & mask; shard->entries[i].address; i = (i + 1) & mask) {
        if (((i - home_of(shard, shard->entries[i].address)) & mask) >= ((i - hole) & mask)) {
            shard->entries[hole] = shard->entries[i];
            hole = i;
        }
    }
    shard->entries[hole] = (struct entry){0};
    shard->count--;
}

struct pp_block pp_take_block(uintptr_t address) {
    struct pp_block block = {0};
    struct shard *shard = lock_shard(shard_of(address));
    if (pp_unlikely(!shard)) {
        has_stale_blocks = true;
        pp_lose(PP_LOSS_BLOCKS, 1);
        return block;
    }
    struct entry *entry = shard->count ? find(shard, address) : NULL;
    if (entry && entry->address) {
        block = block_in(entry);
        count_in_filter(address, -1);
        remove_entry(shard, (size_t)(entry - shard->entries));
        if (pp_unlikely(pp.counting & PP_WORD_MEM_LOST))
            pp_note_former_block(address, block.size);
    }
    unlock_shard(shard);
    return block;
}

/* ---- Counting a block ---- */

void pp_keep_block(struct pp_block block) {
    pp_change_heap(block.gauge, 1, pp_count_of(block), pp_bytes_of(block));
}

void pp_drop_block(struct pp_block block) {
    if (block.gauge)
        pp_change_heap(block.gauge, -1, pp_count_of(block), pp_bytes_of(block));
}

__attribute__((flatten)) void pp_count_block(uintptr_t address, struct pp_block block,
                                             const struct pp_caller *caller) {
    struct pp_tally *tally = pp_tally_of_call(caller, PP_HEAP);
    struct pp_block freed_unseen = {0};
    block.gauge = tally ? tally->gauge : 0;
    if (pp_unlikely(!tally || !pp_add_block(address, block, &freed_unseen))) {
        pp_lose(PP_LOSS_BLOCKS, 1);
        pp_forget_former_blocks(address, address + block.size);
        return;
    }
    if (pp_unlikely(freed_unseen.gauge))
        pp_change_heap_now(freed_unseen.gauge, -pp_count_of(freed_unseen),
                           -pp_bytes_of(freed_unseen));
    pp_charge_many(tally, (uint64_t)pp_count_of(block), pp_bytes_of(block), (int64_t)block.size);
    pp_keep_block(block);
}

__attribute__((flatten)) void pp_count_free(uintptr_t address) {
    pp_drop_block(pp_take_block(address));
}

/* ---- All blocks at once ---- */

void pp_forget_blocks(void) {
    for (struct shard *shard = shards; shard < shards + SHARDS && lock_shard(shard); shard++) {
        for (size_t i = 0; i < shard->capacity; i++) {
            pp_drop_block(block_in(&shard->entries[i]));
            if (shard->entries[i].address)
                count_in_filter(shard->entries[i].address, -1);
        }
        if (shard->entries)
            pp_unmap_pages(shard->entries, shard->capacity * sizeof *shard->entries);
        shard->entries = NULL;
        shard->count = shard->capacity = 0;
        unlock_shard(shard);
    }
}

static void unlock_shards_below(const struct shard *end) {
    for (struct shard *shard = shards; shard < end; shard++)
        unlock_shard(shard);
}

bool pp_lock_all_blocks(void) {
    if (is_busy || has_stale_blocks)
        return false;
    is_busy = true;
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        if (!pp_take_spin_lock(&shard->lock)) {
            unlock_shards_below(shard);
            return is_busy = false;
        }
    }
    return true;
}

void pp_unlock_all_blocks(void) {
    unlock_shards_below(shards + SHARDS);
}

void pp_visit_blocks(pp_block_visitor *visit, void *context) {
    for (const struct shard *shard = shards; shard < shards + SHARDS; shard++)
        for (size_t i = 0; i < shard->capacity; i++)
            if (shard->entries[i].address)
                visit(context, bare(shard->entries[i].address), block_in(&shard->entries[i]));
}
