/* What hooks_x86_64.S needs of C. */
#include "paths/shortcuts.h"
#include "probes/frames.h"
#include "probes/hooks.h"
#include "probes/layout_x86_64.h"
#include "trace/trace.h"

_Static_assert(PP_LOCAL_SHADOW == offsetof(struct pp_local, shadow) &&
                   PP_LOCAL_SHORTCUTS == offsetof(struct pp_local, shortcuts) &&
                   PP_LOCAL_SHORTCUT_MASK == offsetof(struct pp_local, shortcut_mask) &&
                   PP_SHORTCUT_STRIDE == PP_CALLER_STRIDE &&
                   PP_SHADOW_LIMIT == offsetof(struct pp_shadow, limit) &&
                   PP_SHADOW_FIRST_FRAME == PP_FIRST_FRAME && PP_FRAME_BYTES == PP_FRAME_SIZE &&
                   PP_FRAME_NODE == offsetof(struct pp_frame, node) &&
                   PP_FRAME_SP == offsetof(struct pp_frame, sp) && PP_HELD_BIT == PP_FRAME_HELD &&
                   PP_UNTIMED_BIT == PP_FRAME_UNTIMED && 1 << PP_UNIT_SHIFT == PP_UNIT &&
                   PP_NODE_CALLS == offsetof(struct pp_node, calls) &&
                   offsetof(struct pp_runtime, header) == 0 &&
                   PP_RUNTIME_COUNTING == offsetof(struct pp_runtime, counting) &&
                   PP_CLOCKED_WORDS == (PP_WORD_TIME | PP_WORD_TRACE_CALLS),
               "layout_x86_64.h must match the structs");

_Static_assert(PP_LOCAL_EPOCH == offsetof(struct pp_local, trace.epoch) &&
                   PP_LOCAL_BLOCK == offsetof(struct pp_local, trace.block) &&
                   PP_BLOCK_RESERVED == offsetof(struct pp_trace_block, reserved_words) &&
                   PP_BLOCK_UNCOUNTED == offsetof(struct pp_trace_block, uncounted_words) &&
                   PP_BLOCK_FIRST_WORD == offsetof(struct pp_trace_block, words) &&
                   PP_BLOCK_CAPACITY == PP_BLOCK_WORDS && PP_EPOCH_SHIFT == PP_EPOCH_BITS &&
                   PP_WORD_TIME_SHIFT == PP_TIME_SHIFT && PP_TAG_BITS == 2 &&
                   PP_ENTER_TAG == PP_TAG_ENTER && PP_EXIT_TAG == PP_TAG_EXIT &&
                   PP_FUNCTION_BITS == PP_FRAME_FUNCTION,
               "layout_x86_64.h must match the trace");

/* JUMP is where the probe pushed the address of its jump. Setting the top bit asks for a hold. */
PP_INLINE void before_tail(volatile uintptr_t *jump, bool callee_is_probed) {
    if (pp_local.seat && pp_prepare_tail_call((uintptr_t)(jump + 1), *jump, callee_is_probed))
        *jump |= 1ULL << 63;
}

PP_KEEPS_REGISTERS void pp_before_tail(void) {
    before_tail(__builtin_dwarf_cfa(), false);
}

PP_KEEPS_REGISTERS void pp_before_tail_to_probed(void) {
    before_tail(__builtin_dwarf_cfa(), true);
}

pp_any_hook pp_tail, pp_tail_to_probed, pp_enter_counted, pp_enter_throttled, pp_count_brief,
    pp_enter_traced, pp_leave_traced;

const struct pp_own_hooks pp_own_hooks = {
    .tail = pp_tail,
    .tail_to_probed = pp_tail_to_probed,
    .enter_counted = pp_enter_counted,
    .enter_throttled = pp_enter_throttled,
    .count_brief = pp_count_brief,
    .enter_traced = pp_enter_traced,
    .leave_traced = pp_leave_traced,
};
