/* Holds that began with no wait while `lock` was not counted. They cost a push and a pop, and are
   recorded only if their thread comes to wait, since only then can they be part of a deadlock. */
#ifndef PROFPLUG_RUNTIME_UNRECORDED_HOLDS_H
#define PROFPLUG_RUNTIME_UNRECORDED_HOLDS_H

#include "locks/table.h"

/* Drops the entries that other threads have cleared, or else the oldest. */
void pp_make_room_for_hold(void);

/* The address is cleared first and the entry is filled in last, because a signal handler may use
   this element until `count` includes it. */
PP_INLINE void pp_push_unrecorded_hold(struct pp_unrecorded_hold hold) {
    struct pp_unrecorded_holds *holds = &pp_local.seat->unrecorded_holds;
    if (pp_unlikely(holds->count == PP_MOST_UNRECORDED_HOLDS))
        pp_make_room_for_hold();
    uint32_t index = holds->count;
    pp_assert(index < PP_MOST_UNRECORDED_HOLDS);
    holds->entries[index].address = NULL;
    pp_in_order();
    holds->count = index + 1;
    pp_in_order();
    holds->entries[index] = hold;
}

/* Both return whether the lock at ADDRESS was there. The second looks only at the newest. */
bool pp_pop_unrecorded_hold(const void *address);

PP_INLINE bool pp_pop_newest_unrecorded_hold(const void *address) {
    struct pp_unrecorded_holds *holds = &pp_local.seat->unrecorded_holds;
    uint32_t count = holds->count;
    if (pp_unlikely(!count || holds->entries[count - 1].address != address))
        return false;
    holds->count = count - 1;
    return true;
}

/* Gives a mutex that has no record yet the name from the call that took it, if that had one. */
void pp_name_mutex_by_its_hold(void *address);

/* Moves the calling thread's unrecorded holds to its list of held locks. */
void pp_record_unrecorded_holds(void);

/* Clears the lock at ADDRESS from every thread's entries, because another thread is unlocking or
   destroying it. */
void pp_void_unrecorded_holds(const void *address);

#endif
