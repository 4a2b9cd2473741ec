/* From a wrapper's return address to the line that made the call, and the path that led there. */
#ifndef PROFPLUG_RUNTIME_SITES_H
#define PROFPLUG_RUNTIME_SITES_H

#include "paths/shadow.h"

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

extern struct pp_map pp_call_sites;

struct pp_place pp_find_place(uintptr_t return_address);

/* The thread must be seated. */
PP_INLINE struct pp_place pp_place_of(uintptr_t return_address) {
    const struct pp_call_site *call = pp_map_get(&pp_call_sites, return_address);
    const struct pp_frame *frame = pp_top_frame();
    if (pp_unlikely(!call || !frame || !frame->node ||
                    (frame->function & ~PP_FRAME_UNTIMED) != call->function))
        return pp_find_place(return_address);
    return (struct pp_place){
        pp_child(&pp_local.seat->tree, pp_at(frame->node), PP_INDEX_SITE, call->site), call};
}

/* PLACE's path with no recursion folded. */
struct pp_node *pp_unfolded_place(struct pp_place place);

/* The call that FRAME's function is in the middle of, or null if that cannot be told. */
const struct pp_call_site *pp_outgoing_call(const struct pp_frame *frame);

/* Forgets the sites of unloaded code, since other code may come to lie there, and those in a new
   module at [START, END) that were taken for a library's because it had not registered yet. */
void pp_forget_stale_sites(uintptr_t start, uintptr_t end);

#endif
