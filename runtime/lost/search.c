#include "lost/search.h"

#include "heap/blocks.h"
#include "heap/memory.h"
#include "lost/still_threads.h"
#include "paths/thread.h"

static void take_registers(const struct pp_unwinder *unwinder, uintptr_t *registers) {
    for (unsigned i = 0; i < PP_REGISTER_COUNT; i++)
        if (unwinder->saved >> i & 1)
            registers[i] = *(const uintptr_t *)unwinder->words[i];
        else
            registers[i] = unwinder->known >> i & 1 ? unwinder->words[i] : 0;
}

/* The frames of `exit` and of the runtime have slots that they never wrote, where stale pointers
   lie. So this unwinds past those frames, and takes the registers as they were before. */
static void leave_exit_frames(struct pp_walk *walk, uintptr_t *registers) {
    enum { MOST_FRAMES = 16 };
    take_registers(&walk->unwinder, registers);
    for (int depth = 0; depth < MOST_FRAMES; depth++) {
        const struct pp_instruction *instruction =
            pp_instruction_at(&walk->cursor, walk->unwinder.pc, PP_RETURN_ADDRESS);
        uint32_t flags = instruction ? instruction->flags : 0;
        if (!(flags & (PP_IN_RUNTIME | PP_IN_STARTUP_CODE)) ||
            instruction->rule.kind != PP_CALLED_FRAME ||
            !pp_step_to_caller(&walk->unwinder, &instruction->rule))
            return;
        if (flags & (PP_IN_RUNTIME | PP_IN_EXIT))
            take_registers(&walk->unwinder, registers);
        if (flags & PP_IN_EXIT)
            return;
    }
}

__attribute__((noinline)) static enum pp_search search_from_caller(struct pp_still_thread *others) {
    struct pp_caller caller = PP_CALLER;
    uintptr_t registers[PP_REGISTER_COUNT];
    struct pp_walk *walk = pp_map_pages(sizeof *walk);
    if (!walk)
        return PP_SEARCH_LACKED_MEMORY;
    pp_walk_from_call(walk, &caller, &caller.fp);
    leave_exit_frames(walk, registers);
    return pp_charge_lost_blocks(&(struct pp_still_thread){
        &pp_local.start, registers[PP_SP_REGISTER], registers, sizeof registers, others});
}

void pp_search_for_lost_blocks(void) {
    __builtin_unwind_init(); /* saves every register where unwinding finds it */
    if (!pp_lock_all_blocks()) {
        pp_memory->search = PP_SEARCH_IN_HEAP_CALL;
        return;
    }
    struct pp_still_thread *others = NULL;
    pp_hold_signals();
    enum pp_search outcome = pp_hold_other_threads(&others);
    pp_memory->search = outcome == PP_SEARCHED ? search_from_caller(others) : outcome;
    pp_unlock_all_blocks();
    pp_release_other_threads();
    pp_release_signals();
}
