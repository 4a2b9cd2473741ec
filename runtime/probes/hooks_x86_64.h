/* The functions that probes call on x86-64. They change no register but the flags. */
#ifndef PROFPLUG_RUNTIME_HOOKS_X86_64_H
#define PROFPLUG_RUNTIME_HOOKS_X86_64_H

#include "code/modules.h"

/* Each set has one hook for each kind of probe, and is fitted to some words. Any set is correct for
   any words, and only slower for the others. */
enum pp_hook_set {
    PP_COUNTING_HOOKS,
    PP_TIMING_HOOKS,
    PP_MEASURING_HOOKS,
    PP_CLOCKING_HOOKS,
    PP_HOOK_SETS,
};

enum { PP_PROBE_KINDS = PP_ITEM_RESYNC - PP_ITEM_ENTER + 1 };

/* In the order of enum pp_item. A jump to the function's own part has no probe. */
extern void (*const pp_probe_hooks[PP_HOOK_SETS][PP_PROBE_KINDS])(void);

/* The set that suits a function that is probed for WORDS. */
enum pp_hook_set pp_hook_set_for(uint32_t words);

#endif
