#include "locks/naming.h"

#include "base/text.h"
#include "code/module_index.h"

enum {
    MOST_CALLERS_ASKED = 10,
    /* For code built without the plugin, only the command can tell which frames are the standard
       library's. So a key takes in several frames. */
    FOREIGN_FRAMES_IN_KEY = 5,
    /* Each class has histograms of its own, so a huge array must not get one for every element. */
    MOST_CLASSES_BY_ADDRESS = 4096,
};

_Static_assert((int)PP_LOCK_INDICES == (int)PP_LOCK_DIMENSIONS,
               "a name has an index for each dimension");

static PP_PER_RECORDING struct pp_map classes;
static PP_PER_RECORDING uint32_t classes_by_address;

static bool member_holds(const struct pp_lock_member *member, uint64_t offset,
                         struct pp_lock_name *name) {
    uint32_t indices[PP_LOCK_INDICES] = {0};
    offset -= member->offset;
    for (uint32_t i = 0; i < member->dimension_count; i++) {
        if (offset / member->dimensions[i].stride >= member->dimensions[i].count)
            return false;
        indices[i] = (uint32_t)(offset / member->dimensions[i].stride);
        offset %= member->dimensions[i].stride;
    }
    if (offset == 0)
        pp_copy(name->indices, indices, sizeof indices);
    return offset == 0;
}

static const struct pp_lock_member *member_at(const struct pp_lock_variable *variable,
                                              struct pp_lock_name *name) {
    const struct pp_lock_member *members = (const struct pp_lock_member *)(variable + 1);
    for (size_t i = 0; i < variable->member_count; i++)
        if (member_holds(&members[i], name->address - (uintptr_t)variable->address, name))
            return &members[i];
    return NULL;
}

/* Any module may describe it: a variable can be used in one and live in another. */
static bool name_by_variable(struct pp_lock_name *name, struct pp_lock_class *draft) {
    PP_FOR_EACH_MODULE(module) {
        if (!pp_module_stays(module, name->address))
            continue;
        struct pp_variable_list variables = pp_lock_variables_of(module);
        for (size_t i = 0; i < variables.count; i++) {
            const struct pp_lock_variable *variable = variables.items[i];
            const struct pp_lock_member *member = member_at(variable, name);
            if (!member)
                continue;
            draft->name = pp_intern(pp_follow(&member->name));
            draft->file = pp_intern(pp_follow(&variable->file));
            draft->line = variable->line;
            draft->is_static = true;
            if (variable->is_defined_here)
                return true;
        }
    }
    return draft->is_static;
}

static const struct pp_site *site_at(const struct pp_node *node) {
    return pp_at(node->site);
}

static bool is_users_code(const struct pp_site *site) {
    return site->definition.function && !(site->definition.flags & PP_IN_SYSTEM_HEADER);
}

/* The site whose call gives the lock its name, or null. A helper that is handed a lock knows less
   about it than the caller that chose it, so the search moves outwards. It skips libraries, which
   have no names to give. */
static const struct pp_site *naming_site(struct pp_place place) {
    const struct pp_site *best = NULL;
    int asked = 0;
    for (const struct pp_node *node = place.node;
         place.names_lock && node->site && asked <= MOST_CALLERS_ASKED;
         node = pp_at(node->parent)) {
        const struct pp_site *site = site_at(node);
        if (!site->definition.function)
            continue;
        best = site->lock_name ? site : best;
        if (!(site->flags & PP_SITE_PASSES_LOCK_ON) && (!asked || is_users_code(site)))
            break;
        asked++;
    }
    return best;
}

bool pp_place_names_lock(struct pp_place place) {
    return naming_site(place);
}

/* The key of the class for a lock with no name: the path's sites, out to the user's own code. The
   innermost alone may be in the standard library, and the same for every lock. */
static uint64_t nameless_key(const struct pp_node *node) {
    uint64_t key = 1;
    for (int foreign = 0; node->site && foreign < FOREIGN_FRAMES_IN_KEY;
         node = pp_at(node->parent)) {
        key = pp_hash_number(key, node->site);
        if (is_users_code(site_at(node)))
            break;
        foreign += !site_at(node)->definition.function;
    }
    return key;
}

/* Fills in as much of DRAFT as can be known, and returns the key of its class. */
static uint64_t describe_class(struct pp_lock_name *name, struct pp_lock_class *draft,
                               struct pp_place place) {
    struct pp_loaded_object object;
    bool is_in_variable = pp_find_loaded_object(name->address, &object);
    if (!is_in_variable || !name_by_variable(name, draft)) {
        const struct pp_site *site = naming_site(place);
        draft->name = site ? site->lock_name : place.lock_name;
        draft->file = site ? site->lock_file : 0;
        draft->line = site ? site->lock_line : 0;
    }
    if (draft->name)
        return pp_hash_number(pp_key(draft->is_static, draft->name, draft->file), draft->line);
    if (!is_in_variable || classes_by_address == MOST_CLASSES_BY_ADDRESS)
        return nameless_key(place.node);
    draft->is_static = true;
    draft->object = pp_describe_object(&object);
    draft->offset = name->address - object.image.dlpi_addr;
    return pp_hash_number(draft->offset, draft->object);
}

struct pp_lock_class *pp_name_lock(struct pp_lock_name *name, enum pp_lock_kind kind,
                                   struct pp_place place) {
    struct pp_lock_class draft = {
        .record.type = PP_LOCK_CLASS, .kind = kind, .first_use = pp_ref_of(place.node)};
    uint64_t key = pp_hash_number(describe_class(name, &draft, place), kind);
    classes_by_address += draft.object && !pp_map_get(&classes, key);
    struct pp_lock_class *lock_class =
        pp_add_record(&classes, key, &draft.record, sizeof draft, sizeof draft);
    name->lock_class = pp_ref_of(lock_class);
    return lock_class;
}
