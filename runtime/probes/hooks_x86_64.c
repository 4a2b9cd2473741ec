#include "probes/hooks_x86_64.h"

#include "probes/hook.h"

/* ---- The general hooks ---- */

/* A hook's frame lies directly below the probed function's return address, but for a PP_ITEM_RESYNC
   in the middle of the function. */
struct hook_frame {
    uintptr_t fp, probe, return_address;
};

PP_INLINE struct pp_caller caller_at(enum pp_item kind, const struct hook_frame *frame) {
    return kind == PP_ITEM_RESYNC
               ? (struct pp_caller){frame->probe, (uintptr_t)&frame->return_address, frame->fp}
               : (struct pp_caller){frame->return_address, (uintptr_t)(frame + 1), frame->fp};
}

/* A hook calls these. They find its frame by themselves, since an argument would be one more
   register for the hook to save. */
#define DEFINE_GENERAL_HOOK(kind)                                                                  \
    PP_KEEPS_REGISTERS static void in_general_##kind(void) {                                       \
        const struct hook_frame *frame = *(void **)__builtin_frame_address(0);                     \
        struct pp_caller caller = caller_at(PP_ITEM_##kind, frame);                                \
        pp_handle_probe(PP_ITEM_##kind, frame->probe, &caller);                                    \
    }

DEFINE_GENERAL_HOOK(ENTER)
DEFINE_GENERAL_HOOK(EXIT)
DEFINE_GENERAL_HOOK(TAIL)
DEFINE_GENERAL_HOOK(RESYNC)

/* ---- Hooks that are fitted to words ---- */

/* A hook saves every register that it uses, which is much of its cost. So it has the code for only
   the flags in WANTED, and passes anything else to a general hook. */
#define DEFINE_HOOK(name, kind, wanted)                                                            \
    PP_KEEPS_REGISTERS __attribute__((aligned(64))) static void name(void) {                       \
        const struct hook_frame *frame = __builtin_frame_address(0);                               \
        uint32_t declined = (PP_FRAME_CLOCKED | PP_FRAME_PATHLESS) & ~(uint32_t)(wanted);          \
        if (!pp_stack_is_current() ||                                                              \
            !pp_try_recent_probe(PP_ITEM_##kind, frame->probe, caller_at(PP_ITEM_##kind, frame),   \
                                 declined))                                                        \
            in_general_##kind();                                                                   \
    }

#define DEFINE_HOOKS(set, wanted)                                                                  \
    DEFINE_HOOK(enter_##set, ENTER, wanted)                                                        \
    DEFINE_HOOK(return_##set, EXIT, wanted)                                                        \
    DEFINE_HOOK(jump_##set, TAIL, wanted)

DEFINE_HOOKS(counted, 0)
DEFINE_HOOKS(timed, PP_FRAME_TIMED)
DEFINE_HOOKS(measured, PP_FRAME_MEASURED)
DEFINE_HOOKS(clocked, PP_FRAME_CLOCKED)
DEFINE_HOOK(arrive, RESYNC, 0)

/* ---- The sets ---- */

#define HOOKS(set) enter_##set, return_##set, jump_##set, NULL, arrive

void (*const pp_probe_hooks[PP_HOOK_SETS][PP_PROBE_KINDS])(void) = {
    [PP_COUNTING_HOOKS] = {HOOKS(counted)},
    [PP_TIMING_HOOKS] = {HOOKS(timed)},
    [PP_MEASURING_HOOKS] = {HOOKS(measured)},
    [PP_CLOCKING_HOOKS] = {HOOKS(clocked)},
};

/* Under throttle, the calls that come often are those that are only counted. */
enum pp_hook_set pp_hook_set_for(uint32_t words) {
    bool is_timed = words & PP_WORD_TIME, is_measured = words & PP_WORD_SLOW;
    if ((pp.counting & PP_WORD_THROTTLE) && !is_measured)
        return PP_COUNTING_HOOKS;
    if ((words & PP_WORD_TRACE_CALLS) || (is_timed && is_measured))
        return PP_CLOCKING_HOOKS;
    return is_timed ? PP_TIMING_HOOKS : is_measured ? PP_MEASURING_HOOKS : PP_COUNTING_HOOKS;
}
