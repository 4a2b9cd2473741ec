#include "lock_names.h"

#include "lock_types.h"
#include "names.h"

namespace {

constexpr int most_steps = 12;

const char *field_name(tree field, tree record) {
    const char *owner = type_name(record);
    const char *name = IDENTIFIER_POINTER(DECL_NAME(field));
    return owner ? join(owner, TYPE_BINFO(record) ? "::" : ".", name) : name;
}

// Follows a pointer back through the statements that computed it. The optimiser turns member
// accesses into offsets, so members are found by offset within whichever type is still known.
class lock_tracer {
  public:
    lock_name trace(tree pointer) {
        for (int step = 0; pointer && step < most_steps; step++)
            pointer = TREE_CODE(pointer) == ADDR_EXPR  ? step_out_of(TREE_OPERAND(pointer, 0))
                      : TREE_CODE(pointer) == SSA_NAME ? step_back_from(pointer)
                                                       : NULL_TREE;
        return name;
    }

  private:
    lock_name name = {nullptr, UNKNOWN_LOCATION, false};
    HOST_WIDE_INT offset = 0;
    bool indexed = false;

    void take(const char *text, tree decl) {
        name = {text, DECL_SOURCE_LOCATION(decl), false};
    }

    static tree field_at(tree record, HOST_WIDE_INT position) {
        for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field)) {
            if (!is_field_with_lock(field) || position < int_byte_position(field))
                continue;
            HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(field));
            if (size <= 0 || position < int_byte_position(field) + size)
                return field;
        }
        return NULL_TREE;
    }

    // Takes the name of the innermost member of TYPE that holds the lock. A wrapper's member is
    // kept only for want of a better name, and then this returns false.
    bool take_member_of(tree type) {
        lock_name found = {nullptr, UNKNOWN_LOCATION, false};
        bool is_final = false;
        HOST_WIDE_INT position = offset;
        while (position >= 0 && !is_libc_lock(type) && contains_lock(type)) {
            if (TREE_CODE(type) == ARRAY_TYPE) {
                type = TREE_TYPE(type);
                position %= int_size_in_bytes(type);
                found.text = found.text ? join(found.text, "[]") : nullptr;
                continue;
            }
            tree field = field_at(type, position);
            if (!field)
                return false;
            bool is_users =
                DECL_NAME(field) && !DECL_ARTIFICIAL(field) && !DECL_IN_SYSTEM_HEADER(field);
            if (is_users && (!found.text || !is_lock_wrapper(type))) {
                found = {field_name(field, type), DECL_SOURCE_LOCATION(field), false};
                is_final = !is_lock_wrapper(type);
            }
            position -= int_byte_position(field);
            type = TREE_TYPE(field);
        }
        if (position == 0 && found.text)
            name = found;
        return position == 0 && is_final;
    }

    // Each step returns the pointer to look at next, or null when there is no more to learn.
    tree step_out_of(tree object) {
        for (; !take_member_of(TREE_TYPE(object)); object = TREE_OPERAND(object, 0)) {
            if (TREE_CODE(object) == MEM_REF) {
                offset += int_cst_value(TREE_OPERAND(object, 1));
                return TREE_OPERAND(object, 0);
            }
            if (VAR_P(object) && DECL_NAME(object))
                take(join(qualified_name(object), indexed ? "[]" : ""), object);
            if (TREE_CODE(object) == ARRAY_REF)
                indexed = true;
            else if (TREE_CODE(object) == COMPONENT_REF &&
                     is_field_with_lock(TREE_OPERAND(object, 1)))
                offset += int_byte_position(TREE_OPERAND(object, 1));
            else
                break;
        }
        return NULL_TREE;
    }

    tree step_back_from(tree pointer) {
        if (POINTER_TYPE_P(TREE_TYPE(pointer)) && take_member_of(TREE_TYPE(TREE_TYPE(pointer))))
            return NULL_TREE;
        name.from_caller = SSA_NAME_IS_DEFAULT_DEF(pointer);
        auto *definition = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(pointer));
        if (!definition)
            return NULL_TREE;
        tree source = gimple_assign_rhs1(definition);
        if (gimple_assign_load_p(definition)) {
            take_name_of_pointer(source);
            return NULL_TREE;
        }
        if (gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR)
            return gimple_num_ops(definition) == 2 ? source : NULL_TREE;
        tree distance = gimple_assign_rhs2(definition);
        if (TREE_CODE(distance) == INTEGER_CST)
            offset += int_cst_value(distance);
        else
            indexed = true;
        return source;
    }

    // The lock is known only by the variable or member, at PLACE, that points to it.
    void take_name_of_pointer(tree place) {
        for (; TREE_CODE(place) == ARRAY_REF; place = TREE_OPERAND(place, 0))
            indexed = true;
        const char *suffix = indexed || offset ? "[]" : "";
        if (VAR_P(place) && DECL_NAME(place))
            take(join(qualified_name(place), suffix), place);
        if (TREE_CODE(place) != COMPONENT_REF)
            return;
        tree field = TREE_OPERAND(place, 1);
        // A guard object's pointer says nothing about the lock that it was given.
        if (DECL_IN_SYSTEM_HEADER(field) || DECL_CXX_CONSTRUCTOR_P(current_function_decl))
            name.from_caller = true;
        else if (DECL_NAME(field))
            take(join(field_name(field, TREE_TYPE(TREE_OPERAND(place, 0))), suffix), field);
    }
};

} // namespace

lock_name name_lock_at(tree pointer) {
    return lock_tracer().trace(pointer);
}
