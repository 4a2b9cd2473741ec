/* What the runtime knows of each descriptor number beyond its record. Notes lie in private memory,
   so a forked child has its parent's. They need no lock for the same reason as the records. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_NOTES_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_NOTES_H

#include "paths/trail.h"

struct pp_descriptor_note {
    const struct pp_trail
        *origin; /* where it was opened; null if it is closed or that is unknown */
    pp_ref earlier_opened, earlier_closed; /* the nodes of the number's life before, or 0 */

    bool is_passed_on;          /* the program has shown that other programs should get it */
    bool is_from_popen;         /* so libc keeps it from popen's later children */
    bool is_passed_on_in_vfork; /* like the next, only until the parent goes on */
    bool is_leaked_in_vfork;
    struct pp_problem *exec_leak; /* what an exec that is under way has added to */
};

extern struct pp_map pp_descriptor_notes;

/* Null if the number has never had a record. */
PP_INLINE struct pp_descriptor_note *pp_note_on(int fd) {
    return fd < 0 ? NULL : pp_map_get(&pp_descriptor_notes, (uint64_t)fd + 1);
}

#endif
