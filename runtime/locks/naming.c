#include "locks/naming.h"

#include "base/text.h"
#include "code/modules.h"

enum { MOST_CALLERS_ASKED = 10 };

_Static_assert((int)PP_LOCK_INDICES == (int)PP_LOCK_DIMENSIONS,
               "a name has an index for each dimension");

static PP_PER_RECORDING struct pp_map classes;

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
        for (size_t i = 0; i < module->variable_count; i++) {
            const struct pp_lock_variable *variable = module->variables[i];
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

static bool is_in_system_header(uint32_t function) {
    const struct pp_code *code = pp_code_of(function);
    return code && (code->flags & PP_CODE_IN_SYSTEM_HEADER);
}

/* A helper that is handed a lock knows less about it than the caller that chose it. */
static const struct pp_call_site *naming_call(struct pp_place place) {
    const struct pp_call_site *best = place.call;
    const struct pp_call_site *call = best;
    uint32_t depth = pp_depth();
    if (call && depth && call->function == (pp_frames()[depth - 1].function & PP_FRAME_FUNCTION))
        depth--;
    bool asks_caller = call && call->passes_lock_on;
    for (int asked = 0; asks_caller && depth && asked < MOST_CALLERS_ASKED; asked++) {
        const struct pp_frame *frame = &pp_frames()[--depth];
        call = pp_outgoing_call(frame);
        best = call && call->lock_name ? call : best;
        asks_caller = (call && call->passes_lock_on) ||
                      is_in_system_header(frame->function & PP_FRAME_FUNCTION);
    }
    return best && best->lock_name ? best : NULL;
}

bool pp_place_names_lock(struct pp_place place) {
    return naming_call(place);
}

/* The site to class nameless locks by. In the standard library it would be the same for all. */
static uint64_t nameless_key(struct pp_place place) {
    const struct pp_node *node = place.node;
    uint64_t key = node->site;
    for (node = node->site ? pp_at(node->parent) : node; node->depth; node = pp_at(node->parent)) {
        key = pp_hash_number(key, node->function);
        if (!is_in_system_header(node->function))
            break;
    }
    return key;
}

struct pp_lock_class *pp_name_lock(struct pp_lock_name *name, enum pp_lock_kind kind,
                                   struct pp_place place) {
    struct pp_lock_class draft = {
        .record.type = PP_LOCK_CLASS, .kind = kind, .first_use = pp_ref_of(place.node)};
    struct dl_find_object object;
    bool may_be_static =
        _dl_find_object((void *)name->address, &object) == 0 || pp_is_in_module(name->address);
    const struct pp_call_site *call =
        may_be_static && name_by_variable(name, &draft) ? NULL : naming_call(place);
    if (call) {
        draft.name = call->lock_name;
        draft.file = call->lock_file;
        draft.line = call->lock_line;
    }
    uint64_t key = draft.name
                       ? pp_hash_number(pp_key(draft.is_static, draft.name, draft.file), draft.line)
                       : nameless_key(place);
    struct pp_lock_class *lock_class = pp_add_record(&classes, pp_hash_number(key, kind),
                                                     &draft.record, sizeof draft, sizeof draft);
    name->lock_class = pp_ref_of(lock_class);
    return lock_class;
}
