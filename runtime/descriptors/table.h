/* What is known of each descriptor number. The kernel gives a number to one thread at a time, so
   its record needs no lock, provided that it is marked open after the open and closed before the
   close. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_TABLE_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_TABLE_H

#include "paths/capture.h"

extern struct pp_map pp_descriptors;

/* Null if the number has never been used. */
PP_INLINE struct pp_descriptor *pp_find_descriptor(int fd) {
    return fd < 0 ? NULL : pp_map_get(&pp_descriptors, (uint64_t)fd + 1);
}

/* The one after PREVIOUS's number that has a record, or the first for null. */
struct pp_descriptor *pp_next_descriptor(const struct pp_descriptor *previous);

PP_INLINE bool pp_is_open(const struct pp_descriptor *descriptor) {
    enum pp_descriptor_state state = descriptor ? descriptor->state : PP_FD_UNUSED;
    return state != PP_FD_UNUSED && state != PP_FD_CLOSED && state != PP_FD_CLOSED_UNSEEN;
}

/* Ends any life that FD was thought to have, and returns its record for the caller to describe
   and then hand to pp_opened; or null. */
struct pp_descriptor *pp_opening(int fd, enum pp_descriptor_kind kind);
void pp_opened(struct pp_descriptor *descriptor, const struct pp_caller *caller);

/* For one that pp_is_open. CLOSER is null when nothing was seen to close it. */
void pp_end_descriptor(struct pp_descriptor *descriptor, const struct pp_node *closer);

/* A call at NODE has failed with ERROR, which is EMFILE or ENFILE. */
void pp_note_exhaustion(const struct pp_node *node, int error);
bool pp_ran_out_of_descriptors(void);

#endif
