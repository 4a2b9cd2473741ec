/* The functions that probes call, through slots in each module's pp_bootstrap. */
#ifndef PROFPLUG_RUNTIME_HOOKS_H
#define PROFPLUG_RUNTIME_HOOKS_H

#include "profplug/abi.h"

enum pp_hook {
    PP_HOOK_ENTER,
    PP_HOOK_ENTER_IN_PLACE, /* from a probe with scratch registers, not from a stub */
    PP_HOOK_COUNT,          /* the same, for a brief function that needs no frame and no exit */
    PP_HOOK_EXIT,
    PP_HOOK_RESYNC,
    PP_HOOK_TAIL,
    PP_HOOK_TAIL_TO_PROBED,
};

/* Fills a module's slots with the hooks that do no more than the words being counted need. Any
   hook is safe under any words, so this may be done again while the program runs. */
void pp_choose_hooks(struct pp_bootstrap *bootstrap);

/* ---- Between hooks.c and each processor's hooks_* ---- */

typedef void pp_any_hook(void);

/* The exit hook of words that time few calls or none. */
void pp_leave_untimed(void);

extern const struct pp_own_hooks {
    pp_any_hook *tail, *tail_to_probed;
    /* Faster forms, which a processor may lack. All but the last serve only probes in place. */
    pp_any_hook *enter_counted, *enter_throttled, *count_brief, *enter_traced, *leave_traced;
} pp_own_hooks;

#endif
