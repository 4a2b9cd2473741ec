/* What is known of each descriptor number. The kernel gives a number to one thread at a time, so
   its record needs no lock, provided that it is marked open after the open and closed before the
   close. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_TABLE_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_TABLE_H

#include "paths/capture.h"
#include "paths/trail.h"

/* ---- Looking up ---- */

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

/* What only the runtime needs to know of a number. Notes lie in private memory, so a forked child
   starts with its parent's. */
struct pp_descriptor_note {
    const struct pp_trail *origin;         /* where it was opened, or null */
    pp_ref earlier_opened, earlier_closed; /* nodes of the number's previous use, or 0 */

    bool is_passed_on;          /* the program has shown that other programs should get it */
    bool is_from_popen;         /* so libc keeps it from popen's later children */
    bool is_passed_on_in_vfork; /* this and the next last until the vfork returns */
    bool is_leaked_in_vfork;
    struct pp_problem *exec_leak; /* what an exec that is under way has added to */
};

extern struct pp_map pp_descriptor_notes;

/* Null if the number has never had a record. */
PP_INLINE struct pp_descriptor_note *pp_note_on(int fd) {
    return fd < 0 ? NULL : pp_map_get(&pp_descriptor_notes, (uint64_t)fd + 1);
}

/* ---- Opening ---- */

/* The first half of an open. It returns FD's record, or null if there is no room. The caller sets
   the target, and then calls pp_opened. If FD was thought to be open, it must have been closed
   unseen. */
struct pp_descriptor *pp_opening(int fd, enum pp_descriptor_kind kind);
/* The second half: captures the path, and counts the descriptor in FD_USED and FD_LIVE. */
void pp_opened(struct pp_descriptor *descriptor, const struct pp_caller *caller);

/* ---- Closing ---- */

struct pp_close {
    int fd;
    const struct pp_node *closer;
    struct pp_descriptor *descriptor;
    /* Its record before this close. */
    enum pp_descriptor_state state;
    pp_ref opened, closed;
};

/* Call it before the real close, after which another thread may be given the number. */
struct pp_close pp_begin_close(int fd, const struct pp_node *closer);
/* Call it afterwards. It reports a double close if the kernel said EBADF. */
void pp_end_close(const struct pp_close *close, bool was_not_open);

void pp_close_range(unsigned first, unsigned last, const struct pp_node *closer);

/* Marks an open descriptor as closed. CLOSER is null if no wrapper saw it closed. */
void pp_end_descriptor(struct pp_descriptor *descriptor, const struct pp_node *closer);

/* ---- Running out ---- */

/* A call at NODE has failed with ERROR, which is EMFILE or ENFILE. */
void pp_note_exhaustion(const struct pp_node *node, int error);
bool pp_ran_out_of_descriptors(void);

#endif
