/* Finding the calling thread's path, for every kind of event. The thread must be seated. */
#ifndef PROFPLUG_RUNTIME_CAPTURE_H
#define PROFPLUG_RUNTIME_CAPTURE_H

#include "paths/thread.h"
#include "paths/walk.h"

struct pp_path {
    struct pp_node *node; /* never null */
    bool is_folded;       /* the node leaves out recursive frames */
};

/* The path of the call that CALLER made. */
struct pp_path pp_capture(const struct pp_caller *caller);

PP_INLINE struct pp_node *pp_node_of(const struct pp_caller *caller) {
    return pp_capture(caller).node;
}

/* The record that the thread's index has under TAG for that path and SUBJECT, if the cache has the
   path and there is such a record; else null. One call must always ask with the same TAG. The
   answer is kept with the path, which spares a busy server a miss in the processor's cache. */
void *pp_record_of_call(const struct pp_caller *caller, enum pp_index_tag tag, uint32_t subject);

/* The path that a signal interrupted. Only while signals are held. */
struct pp_node *pp_capture_interrupted(const ucontext_t *context);

/* Stores CALLER's path, with nothing folded, in the list that *LIST refers to. That is replaced if
   it is absent or too small, and left empty if there is no room. */
void pp_capture_unfolded(const struct pp_caller *caller, pp_ref *list);

/* The path of a call that has since returned, of which only that one frame is known. */
struct pp_node *pp_node_of_past_call(uintptr_t return_address);

/* The path of a finished walk. */
struct pp_path pp_path_of_walk(struct pp_tree *tree, struct pp_walk *walk);

#ifdef PROFPLUG_CHECKED
/* In the tests' build of the runtime, this is given the result of every capture. */
void pp_check_path(const struct pp_caller *caller, struct pp_path path);
#endif

#endif
