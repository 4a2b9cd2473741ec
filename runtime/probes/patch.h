/* Putting probes into the room that the plugin left, and taking them out, while threads run. */
#ifndef PROFPLUG_RUNTIME_PATCH_H
#define PROFPLUG_RUNTIME_PATCH_H

#include "code/modules.h"

/* Gives each function of MODULE the probes that the words being counted want for it, and no others.
   The module must not be unloading. */
void pp_patch_module(struct pp_loaded_module *module);

/* The same for all modules, after a change of words. */
void pp_patch_all_modules(void);

/* ---- For each processor's patch_*.c ---- */

struct pp_probe {
    enum pp_item kind;
    uint8_t *site;
    size_t room;
    uint8_t *stubs; /* the module's */
    size_t number;  /* among the module's probes */
    uint32_t words; /* those that its function is probed for */
};

extern const size_t pp_stub_reach;
size_t pp_size_of_stubs(size_t probe_count);
void pp_write_shared_stubs(uint8_t *stubs);

/* False if a debugger's breakpoint, say, is there. */
bool pp_room_is_free(const struct pp_probe *probe);

/* A probe goes in by steps. Each leaves code that any thread may run, and all processors have seen
   it before the next step. */
enum { PP_PATCH_STEPS = 3 };
void pp_insert_probe(const struct pp_probe *probe, int step);
void pp_remove_probe(const struct pp_probe *probe);

#endif
