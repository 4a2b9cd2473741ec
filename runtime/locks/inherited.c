#include "locks/inherited.h"

#include "base/text.h"
#include "locks/held.h"

struct inherited_lock {
    void *address;
    enum pp_lock_kind kind;
    enum pp_lock_mode mode;
    uint32_t levels;
    char text[96];
};

struct inheritance {
    size_t size;
    uint32_t lock_count;
    struct pp_unrecorded_holds unrecorded_holds;
    struct inherited_lock locks[];
};

static __thread struct inheritance *inheritance;

static void copy_held_lock(struct inherited_lock *copy, const struct pp_held *entry) {
    const struct pp_lock *lock = pp_at(entry->lock);
    const struct pp_lock_class *lock_class = pp_at(lock->name.lock_class);
    copy->address = (void *)lock->name.address;
    copy->kind = lock->kind;
    copy->mode = entry->mode;
    copy->levels = entry->levels;
    struct pp_text text = pp_text_in(copy->text, sizeof copy->text);
    pp_append(&text, lock_class->name ? pp_text_at(lock_class->name) : "");
}

void pp_copy_held_locks(void) {
    const struct pp_held_locks *held = pp_local.held;
    size_t size = sizeof(struct inheritance) + held->count * sizeof(struct inherited_lock);
    struct inheritance *copy =
        held->count || pp_local.seat->unrecorded_holds.count ? pp_map_pages(size) : NULL;
    if (!copy)
        return;
    copy->size = size;
    pp_copy(&copy->unrecorded_holds, &pp_local.seat->unrecorded_holds,
            sizeof copy->unrecorded_holds);
    /* A process-shared lock stays the parent's. */
    for (const struct pp_held *entry = held->entries; entry < held->entries + held->count; entry++)
        if (!pp_is_void(entry) &&
            !(((const struct pp_lock *)pp_at(entry->lock))->flags & PP_LOCK_PROCESS_SHARED))
            copy_held_lock(&copy->locks[copy->lock_count++], entry);
    inheritance = copy;
}

static void hold_again(const struct inherited_lock *copy) {
    struct pp_place place = {pp_node_of(&PP_CALLER),
                             .lock_name = copy->text[0] ? pp_intern(copy->text) : 0};
    struct pp_lock *lock = pp_assume_lock(copy->address, copy->kind, place);
    struct pp_lock_use *use = lock ? pp_use_at(place.node, lock, copy->mode) : NULL;
    if (!use)
        return;
    pp_note_acquired(lock, use, copy->mode, PP_THIS_MOMENT, false);
    struct pp_held *entry = pp_own_hold_of(lock);
    if (entry)
        entry->levels = copy->levels;
}

void pp_end_copy_of_held_locks(bool holds_again) {
    if (!inheritance)
        return;
    if (holds_again) {
        pp_copy(&pp_local.seat->unrecorded_holds, &inheritance->unrecorded_holds,
                sizeof inheritance->unrecorded_holds);
        for (uint32_t i = 0; i < inheritance->lock_count; i++)
            hold_again(&inheritance->locks[i]);
    }
    pp_unmap_pages(inheritance, inheritance->size);
    inheritance = NULL;
}
