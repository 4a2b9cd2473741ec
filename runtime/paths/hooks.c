/* The hot path of calls, time and trace. Each hook handles the common case for one mix of words,
   and leaves anything else, untouched, to the general code in shadow.c. */
#include "paths/hooks.h"

#include "base/clock.h"
#include "paths/shortcuts.h"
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

PP_INLINE bool try_enter(uint32_t function, uintptr_t sp, uint32_t words) {
    struct pp_shadow *shadow = pp_local.shadow;
    uint32_t top = (uint32_t)shadow->top + PP_FRAME_SIZE;
    if (pp_unlikely(top >= (uint32_t)shadow->limit))
        return false;
    struct pp_frame *frame = pp_frame_at(shadow, top);
    const struct pp_frame *caller = frame - 1;
    pp_head head = function;
    if (words & CALLS)
        head = pp_known_callee(caller, function, words == THROTTLE ? PP_FRAME_UNTIMED : 0);
    uint32_t odd_callers = words & CALLS ? (words & PP_WORD_TIME ? PP_FRAME_UNTIMED : 0)
                           : words       ? PP_FRAME_HELD
                                         : 0;
    if (pp_unlikely(!head || (caller->function & odd_callers)))
        return false;

    if (words & (PP_WORD_TIME | TRACE)) {
        pp_ticks now = pp_read_counter();
        if ((words & TRACE) && pp_unlikely(!pp_try_trace_function(PP_TAG_ENTER, function, now)))
            return false;
        if (words & PP_WORD_TIME)
            pp_charge_time(pp_at(caller->node), now);
    }
    if (words & CALLS)
        pp_own_add(&((struct pp_node *)pp_at(head >> 32))->calls, 1);

    /* Written twice: a signal handler must find it whole, and may use its place until it is. */
    *(pp_head *)frame = head;
    pp_in_order();
    shadow->top = (int32_t)top;
    pp_in_order();
    *(pp_head *)frame = head;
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
    static PP_HOOK(enter_##name, if (!try_enter(function, sp, words)) enter_slowly(function, sp))  \
        __attribute__((unused)) static PP_HOOK(leave_##name,                                       \
                                               if (!try_leave(words)) leave_slowly())

DEFINE_HOOKS(plain, 0)
DEFINE_HOOKS(calls, CALLS)
DEFINE_HOOKS(time, TIME)
DEFINE_HOOKS(trace, TRACE)
DEFINE_HOOKS(calls_and_trace, CALLS | TRACE)
DEFINE_HOOKS(time_and_trace, TIME | TRACE)
DEFINE_HOOKS(throttled, THROTTLE)
PP_HOOK(pp_enter_any, enter_slowly(function, sp))
PP_HOOK(pp_leave_any, leave_slowly())
PP_HOOK(pp_count_any, (enter_slowly(function, sp), leave_slowly()))

PP_INLINE bool is_in_step(uint32_t function, uintptr_t sp) {
    const struct pp_frame *frame = pp_top_frame();
    return frame && frame->function == function && frame->sp > sp && !(pp_local.shadow->leaf & 1);
}

static PP_HOOK(resync, if (!is_in_step(function, sp)) resync_slowly(function, sp))

#ifdef __x86_64__
#define DEFINE_TAIL_HOOK(trampoline, name, callee_is_probed)                                       \
    void trampoline(void);                                                                         \
    PP_KEEPS_REGISTERS void name(void) {                                                           \
        volatile uintptr_t *jump = __builtin_dwarf_cfa();                                          \
        if (pp_local.seat && pp_prepare_tail_call((uintptr_t)(jump + 1), *jump, callee_is_probed)) \
            *jump |= 1ULL << 63;                                                                   \
    }
    /* In hooks_x86_64.S. The first three serve only probes that pass the function in a register. */
    void pp_enter_counted(void),
    pp_enter_throttled(void), pp_count_brief(void), pp_leave_untimed(void);
#define FASTER(in_assembly, in_c) in_assembly
#else
#define DEFINE_TAIL_HOOK(trampoline, name, callee_is_probed)                                       \
    static bool trampoline(__attribute__((unused)) uint32_t function, uintptr_t sp,                \
                           uintptr_t jump) {                                                       \
        return pp_local.seat && pp_prepare_tail_call(sp, jump, callee_is_probed);                  \
    }
#define FASTER(in_assembly, in_c) in_c
#endif

DEFINE_TAIL_HOOK(pp_tail, pp_before_tail, false)
DEFINE_TAIL_HOOK(pp_tail_to_probed, pp_before_tail_to_probed, true)

_Static_assert(PP_LOCAL_SHADOW == offsetof(struct pp_local, shadow) &&
                   PP_LOCAL_SHORTCUTS == offsetof(struct pp_local, shortcuts) &&
                   PP_LOCAL_SHORTCUT_MASK == offsetof(struct pp_local, shortcut_mask) &&
                   PP_SHADOW_LIMIT == offsetof(struct pp_shadow, limit) &&
                   PP_SHADOW_LAST_CALL == offsetof(struct pp_shadow, last_call) &&
                   PP_SHADOW_FIRST_FRAME == PP_FIRST_FRAME && PP_FRAME_BYTES == PP_FRAME_SIZE &&
                   PP_FRAME_NODE == offsetof(struct pp_frame, node) &&
                   PP_FRAME_SP == offsetof(struct pp_frame, sp) && PP_HELD_BIT == PP_FRAME_HELD &&
                   PP_UNTIMED_BIT == PP_FRAME_UNTIMED && 1 << PP_UNIT_SHIFT == PP_UNIT &&
                   PP_NODE_CALLS == offsetof(struct pp_node, calls) &&
                   offsetof(struct pp_runtime, header) == 0 &&
                   PP_RUNTIME_COUNTING == offsetof(struct pp_runtime, counting) &&
                   PP_CLOCKED_WORDS == (PP_WORD_TIME | TRACE),
               "layout.h must match the structs");

typedef void any_hook(void);

#define CHOICE(words, enter, enter_in_place, leave)                                                \
    { words, (any_hook *)(enter), (any_hook *)(enter_in_place), (any_hook *)(leave) }

static const struct choice {
    uint32_t words;
    any_hook *enter, *enter_in_place, *leave;
} choices[] = {
    CHOICE(0, enter_plain, enter_plain, FASTER(pp_leave_untimed, leave_plain)),
    CHOICE(CALLS, enter_calls, FASTER(pp_enter_counted, enter_calls),
           FASTER(pp_leave_untimed, leave_calls)),
    CHOICE(TIME, enter_time, enter_time, leave_time),
    CHOICE(TRACE, enter_trace, enter_trace, leave_trace),
    CHOICE(CALLS | TRACE, enter_calls_and_trace, enter_calls_and_trace, leave_calls_and_trace),
    CHOICE(TIME | TRACE, enter_time_and_trace, enter_time_and_trace, leave_time_and_trace),
    CHOICE(THROTTLE, enter_throttled, FASTER(pp_enter_throttled, enter_throttled),
           FASTER(pp_leave_untimed, leave_throttled)),
    CHOICE(UINT32_MAX, pp_enter_any, pp_enter_any, pp_leave_any),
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
    pp_publish(&bootstrap->hooks[PP_HOOK_ENTER_IN_PLACE], choice->enter_in_place);
    pp_publish(&bootstrap->hooks[PP_HOOK_EXIT], choice->leave);
    bootstrap->hooks[PP_HOOK_COUNT] = (any_hook *)FASTER(pp_count_brief, pp_count_any);
    bootstrap->hooks[PP_HOOK_RESYNC] = (any_hook *)resync;
    bootstrap->hooks[PP_HOOK_TAIL] = (any_hook *)pp_tail;
    bootstrap->hooks[PP_HOOK_TAIL_TO_PROBED] = (any_hook *)pp_tail_to_probed;
}
