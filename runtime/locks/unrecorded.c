#include "locks/unrecorded.h"

#include "locks/held.h"
#include "locks/naming.h"

static void remove_at(struct pp_unrecorded_holds *holds, uint32_t index) {
    for (; index + 1 < holds->count; index++)
        holds->entries[index] = holds->entries[index + 1];
    pp_in_order();
    holds->count = index;
}

bool pp_pop_unrecorded_hold(const void *address) {
    struct pp_unrecorded_holds *holds = &pp_local.seat->unrecorded_holds;
    for (uint32_t i = holds->count; i--;) {
        if (holds->entries[i].address == address) {
            remove_at(holds, i);
            return true;
        }
    }
    return false;
}

void pp_make_room_for_hold(void) {
    if (!pp_pop_unrecorded_hold(NULL))
        remove_at(&pp_local.seat->unrecorded_holds, 0);
}

static struct pp_place place_of(const struct pp_unrecorded_hold *hold) {
    return (struct pp_place){pp_node_of_past_call(hold->return_address), .names_lock = true};
}

void pp_name_mutex_by_its_hold(void *address) {
    const struct pp_unrecorded_holds *holds = &pp_local.seat->unrecorded_holds;
    for (uint32_t i = holds->count; i--;) {
        if (holds->entries[i].address != address)
            continue;
        struct pp_place place = place_of(&holds->entries[i]);
        if (pp_place_names_lock(place))
            pp_add_lock(address, PP_FAMILY_MUTEX, place);
        return;
    }
}

void pp_record_unrecorded_holds(void) {
    struct pp_unrecorded_holds *holds = &pp_local.seat->unrecorded_holds;
    uint32_t count = holds->count;
    for (const struct pp_unrecorded_hold *hold = holds->entries; hold < holds->entries + count;
         hold++) {
        void *address = pp_load(&hold->address);
        if (!address)
            continue;
        struct pp_place place = place_of(hold);
        struct pp_lock *lock = pp_assume_lock(address, pp_default_kind_of(hold->family), place);
        struct pp_lock_use *use = lock ? pp_use_at(place.node, lock, hold->mode) : NULL;
        if (use)
            pp_note_acquired(lock, use, hold->mode, 0, false);
    }
    holds->count = 0;
}

void pp_void_unrecorded_holds(const void *address) {
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        struct pp_unrecorded_holds *holds = &seat->unrecorded_holds;
        for (uint32_t i = pp_load(&holds->count); i--;) {
            void *expected = (void *)address;
            __atomic_compare_exchange_n(&holds->entries[i].address, &expected, NULL, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        }
    }
}
