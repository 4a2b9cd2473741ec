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

/* The debug build compares every path with the one that libgcc's unwinder finds. */
#ifdef PROFPLUG_CHECKED
void pp_check_path(const struct pp_caller *caller, struct pp_path path);
#else
#define pp_check_path(caller, ...) ((void)0)
#endif

/* The slow part of pp_record_of_call. ENTRY may be null. */
pp_ref pp_remember_record(struct pp_cached_path *entry, enum pp_index_tag tag, uint32_t subject);

/* Returns the record, such as a tally, that the thread has under TAG and SUBJECT for the path of
   CALLER's call. It returns null if there is none yet, or if the path is not cached: the caller
   then captures the path and adds one. The cache entry remembers the last answer, which saves a
   search of the tree's index. */
PP_INLINE void *pp_record_of_call(const struct pp_caller *caller, enum pp_index_tag tag,
                                  uint32_t subject) {
    struct pp_path_cache *cache = &pp_local.seat->cache;
    struct pp_lookup lookup = pp_begin_lookup(cache, caller);
    /* If the tag and the subject are the same as last time, the XOR leaves just the record. */
    uint64_t record =
        pp_likely(lookup.entry) ? lookup.entry->last_record ^ pp_key(tag, subject, 0) : UINT64_MAX;
    if (pp_unlikely(record >= pp_key(0, 1, 0)))
        record = pp_remember_record(lookup.entry, tag, subject);
    if (lookup.entry && record)
        pp_check_path(caller, (struct pp_path){pp_at(lookup.entry->node), lookup.entry->is_folded});
    pp_end_lookup(cache, lookup);
    return record ? pp_at((pp_ref)record) : NULL;
}

/* The path that a signal interrupted. Only while signals are held. */
struct pp_node *pp_capture_interrupted(const ucontext_t *context);

/* Stores CALLER's path, with nothing folded, in the list that *LIST refers to. That is replaced if
   it is absent or too small, and left empty if there is no room. */
void pp_capture_unfolded(const struct pp_caller *caller, pp_ref *list);

/* The path of a call that has already returned. Only its own frame is known, so it starts with a
   gap. */
struct pp_node *pp_node_of_past_call(uintptr_t return_address);

/* The path of a finished walk. */
struct pp_path pp_path_of_walk(struct pp_tree *tree, struct pp_walk *walk);

#endif
