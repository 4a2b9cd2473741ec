/* Declared allocators. Only the outermost call counts: whatever it allocates meanwhile, from malloc
   or from another declared function, is its own business. */
#include "declared/hooks.h"

#include "declared/pools.h"
#include "heap/former_blocks.h"
#include "heap/sampling.h"
#include "paths/tally.h"

/* The state of the declared call that is under way, while pp_local.is_in_allocator is set. */
static __thread struct {
    uint64_t bytes_before_pick;
    struct pp_block old;         /* that is being reallocated, and is in no table */
    uintptr_t old_address, pool; /* inverted, or mem:lost would take them for pointers */
    bool is_moving;              /* mem:lost has been told so */
} call;

PP_INLINE bool add_block(uintptr_t pool, uintptr_t address, struct pp_block block) {
    struct pp_block freed_unseen = {0};
    bool has_room = pool ? pp_add_pool_block(pool, address, block, &freed_unseen)
                         : pp_add_block(address, block, &freed_unseen);
    if (pp_unlikely(freed_unseen.gauge))
        pp_drop_block(freed_unseen);
    return has_room;
}

/* A block leaves its table before the call, after which another thread may be given the address. A
   suspended thread may be a vfork child, which must leave its parent's tables alone. */
PP_INLINE struct pp_block take_block(uintptr_t pool, uintptr_t address) {
    if (!(pool || pp_may_be_in_table(address)) || !address || pp_local.suspensions)
        return (struct pp_block){0};
    return pool ? pp_take_pool_block(pool, address) : pp_take_block(address);
}

PP_INLINE void count_block(uintptr_t pool, uintptr_t address, uint64_t size,
                           const struct pp_caller *caller) {
    struct pp_block block = {.size = size};
    if (!(pp.counting & PP_WORD_MEM) && !pp_sample_block(&block))
        return;
    struct pp_tally *tally = pp_thread_records() ? pp_tally_of_call(caller, PP_HEAP) : NULL;
    /* To mem:lost, a pool's block is only memory that may hold pointers. */
    if (pool)
        pp_forget_former_blocks(address, address + size);
    block.gauge = tally ? tally->gauge : 0;
    if (!tally || !add_block(pool, address, block)) {
        pp_lose(PP_LOSS_BLOCKS, !pp_local.suspensions);
        pp_forget_former_blocks(address, address + size);
        return;
    }
    pp_charge_many(tally, (uint64_t)pp_count_of(block), pp_bytes_of(block), (int64_t)size);
    pp_keep_block(block);
}

PP_INLINE bool wants_block(uint64_t size) {
    return (pp.counting & PP_WORD_MEM) ||
           ((pp.counting & PP_WORD_MEM_SAMPLE) && !pp_passes_over(size));
}

/* Under mem:sample the bytes that the allocator takes for itself must not move the next pick. */
PP_INLINE void begin_call(void) {
    call.bytes_before_pick = pp_bytes_before_pick;
    pp_in_order();
    pp_local.is_in_allocator = true;
    pp_bytes_before_pick = UINT64_MAX;
}

PP_INLINE void end_call(void) {
    if (pp_likely(pp_local.is_in_allocator))
        pp_bytes_before_pick = call.bytes_before_pick;
    pp_in_order();
    pp_local.is_in_allocator = false;
}

/* Ends a realloc: the old block goes back in its table if IS_STILL_THERE, and otherwise counts as
   freed. Returns whether the caller must tell mem:lost that the move is over. */
static bool settle_old_block(bool is_still_there) {
    bool was_moving = call.is_moving && pp_local.is_in_allocator;
    call.is_moving = false;
    struct pp_block old = call.old;
    call.old = (struct pp_block){0};
    /* In a forked child the block is the parent's. */
    if (old.gauge && pp_local.is_in_allocator &&
        !(is_still_there && add_block(~call.pool, ~call.old_address, old)))
        pp_drop_block(old);
    return was_moving;
}

uintptr_t pp_enter_alloc(void *it, const void *pool, enum pp_handle_type type) {
    (void)it, (void)pool, (void)type;
    if (!(pp.counting & PP_MEM_WORDS) || pp_local.is_in_allocator)
        return false;
    begin_call();
    return true;
}

void pp_leave_alloc(uintptr_t token, int succeeded, void *it, uint64_t size, const void *pool,
                    enum pp_handle_type type) {
    (void)token, (void)type;
    end_call();
    if (succeeded && pp_is_handle(it, PP_HANDLE_POINTER) && wants_block(size))
        count_block((uintptr_t)pool, (uintptr_t)it, size, &PP_CALLER);
}

uintptr_t pp_enter_realloc(void *old, const void *pool, enum pp_handle_type type) {
    if (pp_local.is_in_allocator || !(pp.tracked & PP_MEM_WORDS))
        return pp_enter_free(old, pool, type);
    begin_call();
    call.is_moving = pp.counting & PP_WORD_MEM_LOST;
    if (call.is_moving)
        pp_count_moving_blocks(1);
    call.old = take_block((uintptr_t)pool, (uintptr_t)old);
    call.old_address = ~(uintptr_t)old;
    call.pool = ~(uintptr_t)pool;
    return true;
}

/* As with realloc, a size of 0 frees the block. */
void pp_leave_realloc(uintptr_t token, int succeeded, void *it, uint64_t size, const void *pool,
                      enum pp_handle_type type) {
    (void)token, (void)type;
    bool has_block = succeeded && pp_is_handle(it, PP_HANDLE_POINTER);
    bool was_moving = settle_old_block(!has_block && size);
    end_call();
    if (has_block && wants_block(size))
        count_block((uintptr_t)pool, (uintptr_t)it, size, &PP_CALLER);
    if (was_moving)
        pp_count_moving_blocks(-1);
}

uintptr_t pp_enter_free(void *it, const void *pool, enum pp_handle_type type) {
    (void)type;
    pp_drop_block(take_block((uintptr_t)pool, (uintptr_t)it));
    return false;
}

uintptr_t pp_enter_clear(void *it, const void *pool, enum pp_handle_type type) {
    (void)it, (void)type;
    if (!pp_local.suspensions)
        pp_clear_pool((uintptr_t)pool);
    return false;
}

void pp_abandon_allocation(void) {
    if (settle_old_block(true))
        pp_count_moving_blocks(-1);
    end_call();
}
