/* Writing probes into the room that the plugin left. */
#ifndef PROFPLUG_RUNTIME_PATCH_H
#define PROFPLUG_RUNTIME_PATCH_H

#include "code/modules.h"
#include "probes/hooks.h"

/* Gives MODULE the probes that WORDS need. If IS_IDLE, no thread can be running its code. */
void pp_patch_module(struct pp_loaded_module *module, uint32_t words, bool is_idle);

/* ---- For each processor's patch_*.c ---- */

struct pp_probe {
    enum pp_item kind;
    uint8_t *site;
    size_t room;
    uint32_t function;
    bool is_brief;
    bool may_be_inline; /* it has only to keep the shadow stack, and no thread is within it */
    enum pp_hook hook;  /* what it calls otherwise */
    void (**slots)(void);
    uint8_t *stub; /* where the next stub goes; pp_write_probe moves it on */
};

extern const size_t pp_largest_stub;
extern const size_t pp_stub_reach;

/* Readies the runtime's own code for the probes. Returns 0 or a negated errno. */
long pp_prepare_hooks(void);

/* False if a debugger's breakpoint, say, is there. */
bool pp_room_is_untouched(const uint8_t *site, size_t room);

/* Where the instruction at JUMP leads, or 0 if that is known only when it runs. */
uintptr_t pp_jump_target(const uint8_t *jump);

/* Whether a brief function with this much room at its entry can use pp_shadow.leaf. */
bool pp_fits_leaf_probe(size_t room);

void pp_write_probe(struct pp_probe *probe);

#endif
