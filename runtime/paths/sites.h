/* From a wrapper's return address to the line that made the call, and the path that led there. */
#ifndef PROFPLUG_RUNTIME_SITES_H
#define PROFPLUG_RUNTIME_SITES_H

#include "paths/shortcuts.h"

/* What is known of one return address. Shared by all threads. */
struct pp_call_site {
    pp_ref site;
    uint32_t function; /* that made the call; 0 for code built without the plugin */
    pp_ref lock_name, lock_file;
    uint32_t lock_line;
    bool passes_lock_on;
};

/* The calling thread's place at a wrapped call. */
struct pp_place {
    struct pp_node *node;
    const struct pp_call_site *call; /* the innermost made by plugin-built code, if known */
};

/* The thread must be seated. CALLER is a wrapper's PP_CALLER. */
struct pp_place pp_place_of(uintptr_t caller);

/* Whether the same call on the same path is sure to be at PLACE again, so that a shortcut may
   lead there. Not so for a library's call, whose line depends on where the library was entered. */
bool pp_place_recurs(struct pp_place place);

struct pp_node *pp_find_node(uintptr_t caller, uint64_t key);

/* The same as pp_place_of(CALLER).node. */
PP_INLINE struct pp_node *pp_node_of(uintptr_t caller) {
    uint64_t key = pp_event_key(caller, PP_FOR_NODE);
    struct pp_node *node = pp_known_record(key);
    return pp_likely(node) ? node : pp_find_node(caller, key);
}

/* The path of the call at CALLER, which is at NODE, with no recursion folded. */
struct pp_node *pp_unfolded_node_of(uintptr_t caller, struct pp_node *node);

/* The call that FRAME's function is in the middle of, or null if that cannot be told. */
const struct pp_call_site *pp_outgoing_call(const struct pp_frame *frame);

/* Forgets the sites of unloaded code, since other code may come to lie there, and those in a new
   module at [START, END) that were taken for a library's because it had not registered yet. */
void pp_forget_stale_sites(uintptr_t start, uintptr_t end);

#endif
