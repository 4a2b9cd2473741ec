/* The wrappers of allocation calls. Each handler serves the rows of wrapped_calls.def that name it.
 */
#include "code/wrappers.h"
#include "heap/blocks.h"
#include "paths/shortcuts.h"
#include "paths/sites.h"
#include "paths/tally.h"

/* An allocator's operator new may call its own malloc, which has then counted the block. */
static __thread uintptr_t last_counted;

static void count_block(uintptr_t address, uint64_t size, uintptr_t caller) {
    if (!address || address == last_counted || !(pp.counting & PP_WORD_MEM) || !pp_thread_records())
        return;
    struct pp_tally *tally = pp_known_record(caller, PP_TALLY);
    if (!tally) {
        tally = pp_tally_at(pp_place_of(caller).node, PP_HEAP);
        pp_remember_record(caller, tally);
    }
    struct pp_block freed_unseen = {0};
    if (!tally || !pp_add_block(address, (struct pp_block){size, tally->gauge}, &freed_unseen)) {
        pp_lose(PP_LOSS_BLOCKS, 1);
        return;
    }
    last_counted = address;
    pp_drop_block(freed_unseen);
    pp_charge(tally, (int64_t)size);
    pp_raise_level(pp_level_of(tally->gauge), (int64_t)size);
    pp_raise_level(&pp.header->heap, (int64_t)size);
}

PP_INLINE uint64_t size_of(const struct pp_call *call, int size, int count) {
    return (uint64_t)call->arguments[size] * (count < 0 ? 1 : (uint64_t)call->arguments[count]);
}

PP_INLINE long allocates(const struct pp_call *call, int size, int count) {
    last_counted = 0;
    long block = pp_pass_on(call);
    count_block((uintptr_t)block, size_of(call, size, count), call->return_address);
    return block;
}

PP_INLINE long allocates_through_pointer(const struct pp_call *call, int size, int count) {
    last_counted = 0;
    long error = pp_pass_on(call);
    if ((int)error == 0)
        count_block(*(const uintptr_t *)call->arguments[0], size_of(call, size, count),
                    call->return_address);
    return error;
}

/* Blocks leave the table before the real call, after which their address may be another thread's.
 */
PP_INLINE struct pp_block take_argument(const struct pp_call *call) {
    uintptr_t address = (uintptr_t)call->arguments[0];
    return address ? pp_take_block(address) : (struct pp_block){0};
}

PP_INLINE long reallocates(const struct pp_call *call, int size, int count) {
    struct pp_block old = take_argument(call);
    last_counted = 0;
    long block = pp_pass_on(call);
    struct pp_block none = {0};
    bool has_failed = !block && call->arguments[size];
    if (!has_failed || !old.gauge || !pp_add_block((uintptr_t)call->arguments[0], old, &none))
        pp_drop_block(old);
    count_block((uintptr_t)block, size_of(call, size, count), call->return_address);
    return block;
}

PP_INLINE long frees(const struct pp_call *call, int size, int count) {
    (void)size;
    (void)count;
    pp_drop_block(take_argument(call));
    return pp_pass_on(call);
}

#define PP_HEAP_CALL(name, handle, size, count)                                                    \
    PP_DEFINE_WRAPPER(name, (pp.tracked & PP_WORD_MEM) && !pp_local.suspensions                    \
                                ? handle(&call, size, count)                                       \
                                : pp_pass_on(&call))
#include "profplug/wrapped_calls.def"
