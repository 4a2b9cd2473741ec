/* The wrappers of allocation calls. A handler serves the rows of wrapped_calls.def that name it. */
#include "code/wrappers.h"
#include "heap/blocks.h"
#include "paths/sites.h"
#include "paths/tally.h"

/* An allocator's operator new may call its own malloc, which has then counted the block. */
static __thread uintptr_t last_counted;

/* None of these calls has more arguments, and keeping the others would cost every free. */
PP_INLINE long pass_on(const struct pp_call *call) {
    return call->real(call->arguments[0], call->arguments[1], call->arguments[2]);
}

__attribute__((noinline)) static struct pp_tally *find_tally(uintptr_t caller, uint64_t key) {
    struct pp_place place = pp_place_of(caller);
    struct pp_tally *tally = pp_tally_at(place.node, PP_HEAP);
    if (pp_place_recurs(place))
        pp_remember_record(key, tally);
    return tally;
}

static void count_block(uintptr_t address, uint64_t size, uintptr_t caller) {
    if (!address || address == last_counted || !(pp.counting & PP_WORD_MEM) || !pp_thread_records())
        return;
    uint64_t key = pp_event_key(caller, PP_FOR_HEAP_TALLY);
    struct pp_tally *tally = pp_known_record(key);
    if (pp_unlikely(!tally))
        tally = find_tally(caller, key);
    struct pp_block freed_unseen = {0};
    if (!tally || !pp_add_block(address, (struct pp_block){size, tally->gauge}, &freed_unseen)) {
        pp_lose(PP_LOSS_BLOCKS, 1);
        return;
    }
    last_counted = address;
    if (pp_unlikely(freed_unseen.gauge))
        pp_drop_block(freed_unseen);
    pp_charge(tally, (int64_t)size);
    pp_raise_gauge(tally->gauge, &pp.header->heap, (int64_t)size);
}

PP_INLINE uint64_t size_of(const struct pp_call *call) {
    return (uint64_t)call->arguments[call->size] *
           (call->count < 0 ? 1 : (uint64_t)call->arguments[call->count]);
}

PP_INLINE long allocates(const struct pp_call *call) {
    last_counted = 0;
    long block = pass_on(call);
    count_block((uintptr_t)block, size_of(call), call->caller);
    return block;
}

PP_INLINE long allocates_through_pointer(const struct pp_call *call) {
    last_counted = 0;
    long error = pass_on(call);
    if ((int)error == 0)
        count_block(*(const uintptr_t *)call->arguments[0], size_of(call), call->caller);
    return error;
}

/* Blocks leave the table before the real call, after which the address may be another's. */
PP_INLINE struct pp_block take_argument(const struct pp_call *call) {
    uintptr_t address = (uintptr_t)call->arguments[0];
    return address ? pp_take_block(address) : (struct pp_block){0};
}

PP_INLINE long reallocates(const struct pp_call *call) {
    struct pp_block old = take_argument(call);
    last_counted = 0;
    long block = pass_on(call);
    struct pp_block none = {0};
    bool has_failed = !block && call->arguments[call->size];
    if (!has_failed || !old.gauge || !pp_add_block((uintptr_t)call->arguments[0], old, &none))
        pp_drop_block(old);
    count_block((uintptr_t)block, size_of(call), call->caller);
    return block;
}

PP_INLINE long frees(const struct pp_call *call) {
    pp_drop_block(take_argument(call));
    return pass_on(call);
}

#define PP_HEAP_CALL(name, handle, size, count)                                                    \
    PP_DEFINE_ROW_WRAPPER(name, size, count,                                                       \
                          (pp.tracked & PP_WORD_MEM) && !pp_local.suspensions ? handle(&call)      \
                                                                              : pass_on(&call))
#include "profplug/wrapped_calls.def"
