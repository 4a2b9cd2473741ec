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

#endif
