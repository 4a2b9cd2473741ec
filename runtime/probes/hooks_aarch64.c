/* The hooks that x86-64 has in assembly. Here pp_call_hook saves the registers, so C will do. */
#include "probes/frames.h"
#include "probes/hooks.h"

void pp_leave_untimed(void) {
    if (pp_local.seat)
        pp_leave_frame();
}

/* Both return whether the call must be held. */
static bool tail(uint32_t function, uintptr_t sp, uintptr_t jump) {
    (void)function;
    return pp_local.seat && pp_prepare_tail_call(sp, jump, false);
}

static bool tail_to_probed(uint32_t function, uintptr_t sp, uintptr_t jump) {
    (void)function;
    return pp_local.seat && pp_prepare_tail_call(sp, jump, true);
}

const struct pp_own_hooks pp_own_hooks = {.tail = (pp_any_hook *)tail,
                                          .tail_to_probed = (pp_any_hook *)tail_to_probed};
