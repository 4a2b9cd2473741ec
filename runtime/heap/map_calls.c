#include "heap/map_calls.h"

#include "code/objects.h"
#include "heap/former_blocks.h"
#include "heap/mappings.h"
#include "heap/memory.h"
#include "paths/capture.h"
#include "paths/tally.h"

#include <dlfcn.h>
#include <linux/mman.h>

/* Whether PC is in the library that defines malloc. A static link has no libraries, so there it
   cannot be told. */
static bool is_allocators(uintptr_t pc) {
#ifdef PROFPLUG_STATIC
    (void)pc;
    return false;
#else
    struct dl_find_object allocator;
    return pp_find_object((const void *)pp_real[PP_CALL_malloc], &allocator) == 0 &&
           pc >= (uintptr_t)allocator.dlfo_map_start && pc < (uintptr_t)allocator.dlfo_map_end;
#endif
}

static bool keeps_mappings(void) {
    return (pp.tracked & PP_MEM_WORDS) && !pp_local.suspensions;
}

static uintptr_t end_of(long start, long length) {
    return (uintptr_t)start + pp_round_up((uintptr_t)length, pp_page_size);
}

/* The caller may be an allocator that was not recognised, so nothing here may call malloc. */
static void note_mapping(const struct pp_call *call, long start, long length) {
    uintptr_t end = end_of(start, length);
    if (!keeps_mappings())
        return;
    pp_forget_former_blocks((uintptr_t)start, end);
    if (is_allocators(call->caller->pc)) {
        pp_add_mapping((uintptr_t)start, end, 0);
        return;
    }
    bool counts = (pp.counting & PP_MEM_WORDS) && (pp_local.seat || pp_seat_thread(false));
    struct pp_tally *tally = counts ? pp_tally_at(pp_node_of(call->caller), PP_MAPPED) : NULL;
    pp_lose(PP_LOSS_MAPPINGS, counts && !tally);
    if (tally)
        pp_add_mapping((uintptr_t)start, end, tally->gauge);
    else
        pp_remove_mappings((uintptr_t)start, end, UINT64_MAX);
}

/* NUMBER is that of a call made through `syscall`, or negative. */
PP_INLINE long make_call(const struct pp_call *call, long number) {
    const long *a = call->arguments;
    return number < 0 ? pp_pass_on(call)
                      : pp_real[PP_CALL_syscall](number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long maps(const struct pp_call *call, long number) {
    long start = make_call(call, number);
    if (start != -1)
        note_mapping(call, start, call->arguments[1]);
    return start;
}

static long unmaps(const struct pp_call *call, long number) {
    const long *a = call->arguments;
    uint64_t newest = pp_newest_mapping();
    long result = make_call(call, number);
    if ((int)result == 0 && keeps_mappings())
        pp_remove_mappings((uintptr_t)a[0], end_of(a[0], a[1]), newest);
    return result;
}

static long remaps(const struct pp_call *call, long number) {
    const long *a = call->arguments;
    uint64_t newest = pp_newest_mapping();
    long start = make_call(call, number);
    if (start == -1 || !keeps_mappings())
        return start;
    if (a[1] && !(a[3] & MREMAP_DONTUNMAP))
        pp_remove_mappings((uintptr_t)a[0], end_of(a[0], a[1]), newest);
    note_mapping(call, start, a[2]);
    return start;
}

bool pp_try_mapping_syscall(long number, const struct pp_call *call, long *result) {
    if (number != SYS_mmap && number != SYS_munmap && number != SYS_mremap)
        return false;
    *result = (number == SYS_mmap ? maps : number == SYS_munmap ? unmaps : remaps)(call, number);
    return true;
}

static long moves_break(const struct pp_call *call, long number) {
    if (!keeps_mappings() || is_allocators(call->caller->pc))
        return make_call(call, number);
    long before = pp_syscall(SYS_brk, 0), result = make_call(call, number);
    long after = pp_syscall(SYS_brk, 0);
    if (before > 0 && after > 0) {
        pp_forget_former_blocks((uintptr_t)before, (uintptr_t)after);
        pp_shared_add(&pp_memory->break_bytes, after - before);
    }
    return result;
}

/* After malloc_usable_size, the program may keep pointers beyond the size that it asked for. */
static long tells_usable_size(const struct pp_call *call, long number) {
    long size = make_call(call, number);
    pp_forget_former_blocks((uintptr_t)call->arguments[0], (uintptr_t)(call->arguments[0] + size));
    return size;
}

#define PP_MEMORY_CALL(name, handle, word) PP_DEFINE_WRAPPER(name, handle(&call, -1))
#include "profplug/wrapped_calls.def"
