#include "lock_types.h"

namespace {

bool is_lock_name(tree identifier) {
    // The last three are the structs inside glibc's unions: link-time optimisation drops typedefs.
    for (const char *name :
         {"pthread_mutex_t", "pthread_rwlock_t", "pthread_spinlock_t", "pthread_cond_t", "mtx_t",
          "cnd_t", "sem_t", "__pthread_mutex_s", "__pthread_rwlock_arch_t", "__pthread_cond_s"})
        if (identifier && id_equal(identifier, name))
            return true;
    return false;
}

bool has_field_with_lock(tree type) {
    static id_map<bool> *answers;
    if (!answers)
        answers = new id_map<bool>;
    if (const bool *known = answers->get(TYPE_UID(type)))
        return *known;
    bool found = false;
    for (tree member = TYPE_FIELDS(type); member && !found; member = DECL_CHAIN(member))
        found = is_field_with_lock(member);
    answers->put(TYPE_UID(type), found);
    return found;
}

// The lock types of the track file: structs by their own UID, and other types by their typedef's.
id_map<bool> *declared_types, *declared_typedefs;

tree typedef_of(tree type) {
    tree name = TYPE_NAME(type);
    return name && TREE_CODE(name) == TYPE_DECL && DECL_ORIGINAL_TYPE(name) ? name : NULL_TREE;
}

bool wraps_lock(tree type, bool may_point_to_locks);

bool points_to_lock(tree type) {
    return POINTER_TYPE_P(type) &&
           (is_bare_lock(TREE_TYPE(type)) || wraps_lock(TREE_TYPE(type), false));
}

// The one field of TYPE that takes up space, or null.
tree only_field(tree type, bool may_point_to_locks) {
    tree only = NULL_TREE;
    for (tree member = TYPE_FIELDS(type); member; member = DECL_CHAIN(member)) {
        if (TREE_CODE(member) != FIELD_DECL || !DECL_SIZE(member) ||
            integer_zerop(DECL_SIZE(member)) ||
            (may_point_to_locks && points_to_lock(TREE_TYPE(member))))
            continue;
        if (only)
            return NULL_TREE;
        only = member;
    }
    return only;
}

bool wraps_lock(tree type, bool may_point_to_locks) {
    tree field = TREE_CODE(type) == RECORD_TYPE ? only_field(type, may_point_to_locks) : NULL_TREE;
    if (!field || !(TYPE_BINFO(type) || DECL_IN_SYSTEM_HEADER(field)))
        return false;
    tree inner = TREE_TYPE(field);
    if (DECL_IN_SYSTEM_HEADER(field))
        return contains_lock(inner);
    return is_bare_lock(inner) || wraps_lock(inner, may_point_to_locks);
}

} // namespace

bool is_declared_struct(tree type) {
    return declared_types && RECORD_OR_UNION_TYPE_P(type) &&
           declared_types->get(TYPE_UID(TYPE_MAIN_VARIANT(type)));
}

bool is_bare_lock(tree type) {
    if (TREE_CODE(type) == UNION_TYPE && TYPE_FIELDS(type) && !TYPE_IDENTIFIER(type) &&
        is_lock_name(TYPE_IDENTIFIER(TREE_TYPE(TYPE_FIELDS(type)))))
        return true;
    // If a declared struct contains one of libc's locks, that member is the lock, not the struct.
    if (is_declared_struct(type) && !has_field_with_lock(TYPE_MAIN_VARIANT(type)))
        return true;
    for (; !is_lock_name(TYPE_IDENTIFIER(type)); type = DECL_ORIGINAL_TYPE(typedef_of(type))) {
        if (!typedef_of(type))
            return false;
        if (declared_typedefs && declared_typedefs->get(DECL_UID(typedef_of(type))))
            break;
    }
    return true;
}

// A typedef from a system header, such as atomic_int, is ignored: most of its uses are not locks.
void declare_lock_type(tree type) {
    if (!declared_types) {
        declared_types = new id_map<bool>;
        declared_typedefs = new id_map<bool>;
    }
    if (RECORD_OR_UNION_TYPE_P(type))
        declared_types->put(TYPE_UID(TYPE_MAIN_VARIANT(type)), true);
    else if (typedef_of(type) && !DECL_IN_SYSTEM_HEADER(typedef_of(type)))
        declared_typedefs->put(DECL_UID(typedef_of(type)), true);
}

bool is_lock_wrapper(tree type) {
    return wraps_lock(type, true);
}

HOST_WIDE_INT offset_of_lock(tree type) {
    if (is_bare_lock(type) || !is_lock_wrapper(type))
        return 0;
    tree field = only_field(type, true);
    return int_byte_position(field) + offset_of_lock(TREE_TYPE(field));
}

bool contains_lock(tree type) {
    if (is_bare_lock(type))
        return true;
    if (TREE_CODE(type) == ARRAY_TYPE)
        return int_size_in_bytes(TREE_TYPE(type)) > 0 && contains_lock(TREE_TYPE(type));
    return RECORD_OR_UNION_TYPE_P(type) && has_field_with_lock(TYPE_MAIN_VARIANT(type));
}

bool is_field_with_lock(tree member) {
    return TREE_CODE(member) == FIELD_DECL && DECL_FIELD_OFFSET(member) &&
           TREE_CODE(DECL_FIELD_OFFSET(member)) == INTEGER_CST && contains_lock(TREE_TYPE(member));
}
