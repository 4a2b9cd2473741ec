/* The wrappers of allocation calls. Each handler serves the rows of wrapped_calls.def that name it,
   and the macro at the end makes a wrapper of each row. A malloc and a free go these ways:

     __wrap_malloc -> allocates -> the real malloc
                                -> pp_count_block -> pp_tally_of_call   finds the path's tally
                                                  -> pp_add_block       files it by address
                                                  -> pp_change_heap     raises MEM_LIVE

     __wrap_free   -> frees     -> pp_count_free  -> pp_take_block      finds its size and path
                                                  -> pp_change_heap     lowers MEM_LIVE
                                -> the real free

   pp_count_block and pp_count_free are in blocks.c. Under mem:sample few calls get that far. */
#include "code/wrappers.h"
#include "heap/blocks.h"
#include "heap/former_blocks.h"
#include "heap/sampling.h"
#include "paths/thread.h"

typedef long handler(const struct pp_call *call);

/* The block that this thread counted last. An allocator's operator new may call its own malloc, and
   the block must not count twice. The bits are inverted, or mem:lost would take this for a
   pointer. */
static __thread uintptr_t last_seen;

/* Like pp_pass_on, but with three arguments. No heap call has more, and saving the others would
   slow every free. */
PP_INLINE long call_allocator(const struct pp_call *call) {
    return call->real(call->arguments[0], call->arguments[1], call->arguments[2]);
}

PP_INLINE void count_block(uintptr_t address, uint64_t size, const struct pp_caller *caller) {
    struct pp_block block = {.size = size};
    if (pp_unlikely(!pp_thread_records() || pp_local.is_in_allocator))
        pp_forget_former_blocks(address, address + size);
    else if ((pp.counting & PP_WORD_MEM) || pp_sample_block(&block))
        pp_count_block(address, block, caller);
}

PP_INLINE uint64_t size_of(const struct pp_call *call) {
    return (uint64_t)call->arguments[call->size] *
           (call->count < 0 ? 1 : (uint64_t)call->arguments[call->count]);
}

PP_INLINE void note_block(const struct pp_call *call, uintptr_t address) {
    if (!address || ~address == last_seen)
        return;
    last_seen = ~address;
    if ((pp.counting & PP_WORD_MEM) || !pp_passes_over(size_of(call)))
        count_block(address, size_of(call), call->caller);
}

PP_INLINE bool is_counting(void) {
    return pp.counting & PP_MEM_WORDS;
}

/* ---- The handlers ---- */

PP_INLINE long allocates(const struct pp_call *call) {
    if (!is_counting())
        return call_allocator(call);
    last_seen = 0;
    long block = call_allocator(call);
    note_block(call, (uintptr_t)block);
    return block;
}

PP_INLINE long allocates_through_pointer(const struct pp_call *call) {
    last_seen = 0;
    long error = call_allocator(call);
    if ((int)error == 0 && is_counting())
        note_block(call, *(const uintptr_t *)call->arguments[0]);
    return error;
}

/* Whether to remove the call's first argument from the table of blocks. That is done before the
   real call, after which another thread may be given the address. A suspended thread may be a vfork
   child, which must leave its parent's table alone. */
PP_INLINE bool may_take_argument(const struct pp_call *call) {
    uintptr_t address = (uintptr_t)call->arguments[0];
    return pp_may_be_in_table(address) && address && !pp_local.suspensions;
}

PP_INLINE long moves_block(const struct pp_call *call) {
    if (!may_take_argument(call))
        return allocates(call);
    struct pp_block old = pp_take_block((uintptr_t)call->arguments[0]);
    last_seen = 0;
    long block = call_allocator(call);
    struct pp_block none = {0};
    bool has_failed = !block && call->arguments[call->size];
    if (!has_failed || !old.gauge || !pp_add_block((uintptr_t)call->arguments[0], old, &none))
        pp_drop_block(old);
    if (is_counting())
        note_block(call, (uintptr_t)block);
    return block;
}

PP_INLINE long reallocates(const struct pp_call *call) {
    bool may_be_searched = pp.counting & PP_WORD_MEM_LOST;
    if (may_be_searched)
        pp_count_moving_blocks(1);
    long block = moves_block(call);
    if (may_be_searched)
        pp_count_moving_blocks(-1);
    return block;
}

PP_INLINE long frees(const struct pp_call *call) {
    if (may_take_argument(call))
        pp_count_free((uintptr_t)call->arguments[0]);
    return call_allocator(call);
}

/* ---- The wrappers ---- */

/* Whether the call can go straight to the allocator: it frees no counted block, and mem:sample
   skips the block that it asks for. Only glibc's calls can be skipped in advance. Another allocator
   may nest its calls, which would count the same bytes twice. */
PP_INLINE bool is_of_no_interest(handler *handle, const struct pp_call *call) {
    if ((handle == frees || handle == reallocates) && pp_may_be_in_table(call->arguments[0]))
        return false;
    if (handle == frees || !is_counting())
        return true;
    return !(pp.counting & PP_WORD_MEM) && pp.has_libcs_heap && pp_passes_over(size_of(call));
}

/* Under mem:sample most calls only jump to the allocator, so the rest is in a function of its
   own. */
#define PP_HEAP_CALL(name, handle, size, count)                                                    \
    __attribute__((noinline)) static long recorded_##name(long a, long b, long c) {                \
        return handle(                                                                             \
            &(struct pp_call){pp_real[PP_CALL_##name], {a, b, c}, &PP_CALLER, {size}, {count}});   \
    }                                                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c) {                                        \
        struct pp_call call = {pp_real[PP_CALL_##name], {a, b, c}, NULL, {size}, {count}};         \
        return is_of_no_interest(handle, &call) ? call_allocator(&call)                            \
                                                : recorded_##name(a, b, c);                        \
    }
#include "profplug/wrapped_calls.def"
