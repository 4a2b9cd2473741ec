/* The hot path of calls, time and trace. Each hook handles the common case for one mix of words,
   and leaves anything else, untouched, to the general code in shadow.c. */
#include "paths/hooks.h"

#include "base/clock.h"
#include "paths/shadow.h"
#include "trace/trace.h"

enum {
    CALLS = PP_WORD_CALLS,
    TIME = PP_WORD_CALLS | PP_WORD_TIME,
    TRACE = PP_WORD_TRACE_CALLS,
    THROTTLE = PP_WORD_CALLS | PP_WORD_THROTTLE,
};

PP_KEEPS_REGISTERS static void enter_slowly(uint32_t function, uintptr_t sp) {
    if (pp_local.seat || pp_seat_thread(function))
        pp_enter_frame(function, sp);
}

PP_KEEPS_REGISTERS static void leave_slowly(void) {
    if (pp_local.seat)
        pp_leave_frame();
}

PP_KEEPS_REGISTERS static void resync_slowly(uint32_t function, uintptr_t sp) {
    if (pp_local.seat || pp_seat_thread(function))
        pp_resync(function, sp);
}

/* The frame's function and node, as one word. */
typedef uint64_t frame_head __attribute__((may_alias));

PP_INLINE bool try_enter(uint32_t function, uintptr_t sp, uint32_t words) {
    struct pp_shadow *shadow = pp_local.shadow;
    uint32_t top = (uint32_t)shadow->top + PP_FRAME_SIZE;
    if (pp_unlikely(top >= (uint32_t)shadow->limit))
        return false;
    struct pp_frame *frame = pp_frame_at(shadow, top);
    const struct pp_frame *caller = frame - 1;
    uint32_t odd_callers = PP_FRAME_HELD | ((words & TIME) == TIME ? PP_FRAME_UNTIMED : 0);
    if (words && pp_unlikely(top == PP_FIRST_FRAME || (caller->function & odd_callers)))
        return false;

    frame_head head = function;
    struct pp_node *node = NULL;
    if (words & CALLS) {
        node = pp_table_get(pp_local.seat->tree.index.table,
                            pp_key(PP_INDEX_CALLEE, caller->node, function));
        if (pp_unlikely(!node || (words == THROTTLE && !(node->flags & PP_NODE_THROTTLED))))
            return false;
        head |= (uint64_t)pp_ref_of(node) << 32 | (words == THROTTLE ? PP_FRAME_UNTIMED : 0);
    }
    if (words & (PP_WORD_TIME | TRACE)) {
        pp_ticks now = pp_read_counter();
        if ((words & TRACE) && pp_unlikely(!pp_try_trace_function(PP_TAG_ENTER, function, now)))
            return false;
        if (words & PP_WORD_TIME)
            pp_charge_time(pp_at(caller->node), now);
    }
    if (words & CALLS)
        pp_own_add(&node->calls, 1);

    /* Written twice: a signal handler must find it whole, and may use its place until it is. */
    *(frame_head *)frame = head;
    pp_in_order();
    shadow->top = (int32_t)top;
    pp_in_order();
    *(frame_head *)frame = head;
    frame->sp = sp;
    return true;
}

PP_INLINE bool try_leave(uint32_t words) {
    struct pp_shadow *shadow = pp_local.shadow;
    uint32_t top = (uint32_t)shadow->top;
    if (pp_unlikely(top >= (uint32_t)shadow->limit))
        return false;
    const struct pp_frame *frame = pp_frame_at(shadow, top);
    if (words == THROTTLE && pp_unlikely(!(frame->function & PP_FRAME_UNTIMED)))
        return false;
    if (words & (PP_WORD_TIME | TRACE)) {
        if (pp_unlikely(frame->function > PP_FRAME_FUNCTION ||
                        ((words & PP_WORD_TIME) && !frame->node)))
            return false;
        pp_ticks now = pp_read_counter();
        if ((words & TRACE) &&
            pp_unlikely(!pp_try_trace_function(PP_TAG_EXIT, frame->function, now)))
            return false;
        if (words & PP_WORD_TIME)
            pp_charge_time(pp_at(frame->node), now);
    }
    pp_in_order();
    shadow->top = (int32_t)(top - PP_FRAME_SIZE);
    return true;
}

#define DEFINE_HOOKS(name, words)                                                                  \
    PP_HOOK(enter_##name, if (!try_enter(function, sp, words)) enter_slowly(function, sp))         \
    PP_HOOK(leave_##name, if (!try_leave(words)) leave_slowly())

DEFINE_HOOKS(plain, 0)
DEFINE_HOOKS(calls, CALLS)
DEFINE_HOOKS(time, TIME)
DEFINE_HOOKS(trace, TRACE)
DEFINE_HOOKS(calls_and_trace, CALLS | TRACE)
DEFINE_HOOKS(time_and_trace, TIME | TRACE)
DEFINE_HOOKS(throttled, THROTTLE)
PP_HOOK(enter_general, enter_slowly(function, sp))
PP_HOOK(leave_general, leave_slowly())

PP_INLINE bool is_in_step(uint32_t function, uintptr_t sp) {
    const struct pp_frame *frame = pp_top_frame();
    return frame && frame->function == function && frame->sp > sp && !(pp_local.shadow->leaf & 1);
}

PP_HOOK(resync, if (!is_in_step(function, sp)) resync_slowly(function, sp))

PP_KEEPS_REGISTERS static bool hold_slowly(uintptr_t sp, uintptr_t jump, bool callee_is_probed) {
    return pp_local.seat && pp_prepare_tail_call(sp, jump, callee_is_probed);
}

PP_INLINE bool try_leave_untimed(void) {
    return !(pp.counting & (PP_WORD_TIME | TRACE))
               ? try_leave(0)
               : (pp.counting & PP_WORD_THROTTLE) && try_leave(THROTTLE);
}

PP_INLINE bool must_hold(uintptr_t sp, uintptr_t jump, bool callee_is_probed) {
    struct pp_frame *frame = pp_top_frame();
    if (pp_likely(frame && frame != pp_frames())) {
        if (callee_is_probed && try_leave_untimed())
            return false;
        if (!callee_is_probed && frame->sp == sp && !(frame[-1].function & PP_FRAME_HELD)) {
            frame->function |= PP_FRAME_HELD;
            return true;
        }
    }
    return hold_slowly(sp, jump, callee_is_probed);
}

PP_KEEPS_REGISTERS void pp_release_held_frame(void) {
    if (!try_leave_untimed())
        leave_slowly();
}

#ifdef __x86_64__
#define DEFINE_TAIL_HOOK(trampoline, name, callee_is_probed)                                       \
    void trampoline(void);                                                                         \
    PP_KEEPS_REGISTERS void name(void) {                                                           \
        volatile uintptr_t *jump = __builtin_dwarf_cfa();                                          \
        if (must_hold((uintptr_t)(jump + 1), *jump, callee_is_probed))                             \
            *jump |= 1ULL << 63;                                                                   \
    }
#else
#define DEFINE_TAIL_HOOK(trampoline, name, callee_is_probed)                                       \
    static bool trampoline(__attribute__((unused)) uint32_t function, uintptr_t sp,                \
                           uintptr_t jump) {                                                       \
        return must_hold(sp, jump, callee_is_probed);                                              \
    }
#endif

DEFINE_TAIL_HOOK(pp_tail, pp_before_tail, false)
DEFINE_TAIL_HOOK(pp_tail_to_probed, pp_before_tail_to_probed, true)

typedef void any_hook(void);

#define HOOKS(name) (any_hook *)enter_##name, (any_hook *)leave_##name

static const struct choice {
    uint32_t words;
    any_hook *enter, *leave;
} choices[] = {
    {0, HOOKS(plain)},
    {CALLS, HOOKS(calls)},
    {TIME, HOOKS(time)},
    {TRACE, HOOKS(trace)},
    {CALLS | TRACE, HOOKS(calls_and_trace)},
    {TIME | TRACE, HOOKS(time_and_trace)},
    {THROTTLE, HOOKS(throttled)},
    {UINT32_MAX, HOOKS(general)},
};

void pp_choose_hooks(struct pp_bootstrap *bootstrap) {
    uint32_t words = pp.counting & (TIME | TRACE);
    if (words & (PP_WORD_TIME | TRACE))
        words = pp.counting & PP_WORD_THROTTLE ? THROTTLE
                : pp.uses_monotonic_clock      ? UINT32_MAX
                                               : words;
    const struct choice *choice = choices;
    while (choice->words != words && choice->words != UINT32_MAX)
        choice++;
    pp_publish(&bootstrap->hooks[PP_HOOK_ENTER], choice->enter);
    pp_publish(&bootstrap->hooks[PP_HOOK_EXIT], choice->leave);
    bootstrap->hooks[PP_HOOK_RESYNC] = (any_hook *)resync;
    bootstrap->hooks[PP_HOOK_TAIL] = (any_hook *)pp_tail;
    bootstrap->hooks[PP_HOOK_TAIL_TO_PROBED] = (any_hook *)pp_tail_to_probed;
}
