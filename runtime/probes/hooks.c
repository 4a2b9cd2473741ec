/* The hot path of calls, time and trace. Each hook handles the common case for one mix of words,
   and leaves anything else, untouched, to the general code in frames.c. */
#include "probes/hooks.h"

#include "base/clock.h"
#include "paths/shortcuts.h"
#include "probes/frames.h"
#include "trace/trace.h"

enum {
    CALLS = PP_WORD_CALLS,
    TIME = PP_WORD_CALLS | PP_WORD_TIME,
    TRACE = PP_WORD_TRACE_CALLS,
    THROTTLE = PP_WORD_CALLS | PP_WORD_THROTTLE,
    ANY = INT32_MAX,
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

/* For WORDS that read the clock; pp_leave_untimed serves the others. */
PP_INLINE bool try_leave(uint32_t words) {
    struct pp_shadow *shadow = pp_local.shadow;
    uint32_t top = (uint32_t)shadow->top;
    if (pp_unlikely(top >= (uint32_t)shadow->limit))
        return false;
    const struct pp_frame *frame = pp_frame_at(shadow, top);
    if (pp_unlikely(frame->function > PP_FRAME_FUNCTION ||
                    ((words & PP_WORD_TIME) && !frame->node)))
        return false;
    pp_ticks now = pp_read_counter();
    if ((words & TRACE) && pp_unlikely(!pp_try_trace_function(PP_TAG_EXIT, frame->function, now)))
        return false;
    if (words & PP_WORD_TIME)
        pp_charge_time(pp_at(frame->node), now);
    pp_in_order();
    shadow->top = (int32_t)(top - PP_FRAME_SIZE);
    return true;
}

PP_INLINE void enter(uint32_t function, uintptr_t sp, uint32_t words) {
    if (!try_enter(function, sp, words))
        enter_slowly(function, sp);
}

PP_INLINE void leave(uint32_t words) {
    if (!try_leave(words))
        leave_slowly();
}

PP_INLINE void keep_in_step(uint32_t function, uintptr_t sp) {
    const struct pp_frame *frame = pp_top_frame();
    if (!frame || frame->function != function || frame->sp <= sp || (pp_local.shadow->leaf & 1))
        resync_slowly(function, sp);
}

/* clang-format off */
static PP_HOOK(enter_plain, enter(function, sp, 0))
static PP_HOOK(enter_calls, enter(function, sp, CALLS))
static PP_HOOK(enter_throttled, enter(function, sp, THROTTLE))
static PP_HOOK(enter_time, enter(function, sp, TIME))
static PP_HOOK(leave_time, leave(TIME))
static PP_HOOK(enter_trace, enter(function, sp, TRACE))
static PP_HOOK(leave_trace, leave(TRACE))
static PP_HOOK(enter_calls_and_trace, enter(function, sp, CALLS | TRACE))
static PP_HOOK(enter_time_and_trace, enter(function, sp, TIME | TRACE))
static PP_HOOK(leave_time_and_trace, leave(TIME | TRACE))
static PP_HOOK(resync, keep_in_step(function, sp))
PP_HOOK(pp_enter_any, enter_slowly(function, sp))
PP_HOOK(pp_leave_any, leave_slowly())
PP_HOOK(pp_count_any, (enter_slowly(function, sp), leave_slowly()))

#define CHOICE(words, enter, leave) {words, (pp_any_hook *)(enter), (pp_any_hook *)(leave)}
    /* clang-format on */

    static const struct choice {
    uint32_t words;
    pp_any_hook *enter, *leave;
} choices[] = {
    CHOICE(0, enter_plain, pp_leave_untimed),
    CHOICE(CALLS, enter_calls, pp_leave_untimed),
    CHOICE(THROTTLE, enter_throttled, pp_leave_untimed),
    CHOICE(TIME, enter_time, leave_time),
    CHOICE(TRACE, enter_trace, leave_trace),
    CHOICE(CALLS | TRACE, enter_calls_and_trace, leave_trace),
    CHOICE(TIME | TRACE, enter_time_and_trace, leave_time_and_trace),
    CHOICE(ANY, pp_enter_any, pp_leave_any),
};

static uint32_t words_for_hooks(void) {
    uint32_t words = pp.counting & (TIME | TRACE);
    if (!(words & (PP_WORD_TIME | TRACE)))
        return words;
    return pp.counting & PP_WORD_THROTTLE ? THROTTLE : pp.uses_monotonic_clock ? ANY : words;
}

void pp_choose_hooks(struct pp_bootstrap *bootstrap) {
    uint32_t words = words_for_hooks();
    const struct choice *choice = choices;
    while (choice->words != words && choice->words != ANY)
        choice++;
    pp_any_hook *in_place = words == CALLS      ? pp_own_hooks.enter_counted
                            : words == THROTTLE ? pp_own_hooks.enter_throttled
                            : words == TRACE    ? pp_own_hooks.enter_traced
                                                : NULL;
    pp_any_hook *own_leave = (words & ~CALLS) == TRACE ? pp_own_hooks.leave_traced : NULL;
    pp_publish(&bootstrap->hooks[PP_HOOK_ENTER], choice->enter);
    pp_publish(&bootstrap->hooks[PP_HOOK_ENTER_IN_PLACE], in_place ? in_place : choice->enter);
    pp_publish(&bootstrap->hooks[PP_HOOK_EXIT], own_leave ? own_leave : choice->leave);
    bootstrap->hooks[PP_HOOK_COUNT] = pp_own_hooks.count_brief;
    bootstrap->hooks[PP_HOOK_RESYNC] = (pp_any_hook *)resync;
    bootstrap->hooks[PP_HOOK_TAIL] = pp_own_hooks.tail;
    bootstrap->hooks[PP_HOOK_TAIL_TO_PROBED] = pp_own_hooks.tail_to_probed;
}
