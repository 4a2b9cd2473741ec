#include "lock_names.h"

#include "lock_types.h"
#include "names.h"

namespace {

constexpr int most_steps = 12;

// A coroutine's local variable `guard` is a field of its frame, with a name like guard_1_2.
const char *without_scope_numbers(const char *field) {
    char *name = const_cast<char *>(join(field));
    for (int i = 0; i < 2; i++) {
        char *last = strrchr(name, '_');
        if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
            return field;
        *last = '\0';
    }
    return name;
}

const char *field_name(tree field, tree record) {
    const char *owner = type_name(record);
    const char *name = IDENTIFIER_POINTER(DECL_NAME(field));
    if (owner && strchr(owner, '.')) // only a coroutine's frame has such a name
        return without_scope_numbers(name);
    if (!owner && TYPE_BINFO(record) && !strncmp(name, "__", 2)) // a lambda's capture
        return name + 2;
    return owner ? join(owner, TYPE_BINFO(record) ? "::" : ".", name) : name;
}

// The value of an index computation when its variables are 0.
HOST_WIDE_INT constant_part(tree value, int steps_left = most_steps) {
    if (TREE_CODE(value) == INTEGER_CST)
        return static_cast<HOST_WIDE_INT>(TREE_INT_CST_LOW(value));
    auto *step =
        TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    tree_code code = step && steps_left ? gimple_assign_rhs_code(step) : ERROR_MARK;
    if (code != PLUS_EXPR && code != MULT_EXPR && code != WIDEN_MULT_EXPR)
        return 0;
    unsigned HOST_WIDE_INT left = constant_part(gimple_assign_rhs1(step), steps_left - 1);
    unsigned HOST_WIDE_INT right = constant_part(gimple_assign_rhs2(step), steps_left - 1);
    return static_cast<HOST_WIDE_INT>(code == PLUS_EXPR ? left + right : left * right);
}

bool is_users_field(tree field) {
    return DECL_NAME(field) && !DECL_ARTIFICIAL(field) && !DECL_IN_SYSTEM_HEADER(field);
}

// The type that STATEMENT takes POINTER to point to, or null.
tree type_assumed_by(gimple *statement, tree pointer) {
    if (auto *call = dyn_cast<gcall *>(statement)) {
        tree parameters =
            gimple_call_fntype(call) ? TYPE_ARG_TYPES(gimple_call_fntype(call)) : nullptr;
        bool is_first =
            parameters && gimple_call_num_args(call) && gimple_call_arg(call, 0) == pointer;
        return is_first && POINTER_TYPE_P(TREE_VALUE(parameters))
                   ? TREE_TYPE(TREE_VALUE(parameters))
                   : NULL_TREE;
    }
    if (!gimple_assign_single_p(statement))
        return NULL_TREE;
    for (tree operand : {gimple_assign_lhs(statement), gimple_assign_rhs1(statement)}) {
        operand = TREE_CODE(operand) == ADDR_EXPR ? TREE_OPERAND(operand, 0) : operand;
        while (handled_component_p(operand))
            operand = TREE_OPERAND(operand, 0);
        if (TREE_CODE(operand) == MEM_REF && TREE_OPERAND(operand, 0) == pointer &&
            integer_zerop(TREE_OPERAND(operand, 1)))
            return TREE_TYPE(operand);
    }
    return NULL_TREE;
}

// Follows a pointer back through the statements that computed it. The optimiser turns member
// accesses into offsets, so members are found by offset within whichever type is still known.
class lock_tracer {
  public:
    lock_name trace(tree pointer, HOST_WIDE_INT first_offset) {
        offset = first_offset;
        for (int step = 0; pointer && step < most_steps; step++)
            pointer = TREE_CODE(pointer) == ADDR_EXPR  ? step_out_of(TREE_OPERAND(pointer, 0))
                      : TREE_CODE(pointer) == SSA_NAME ? step_back_from(pointer)
                                                       : NULL_TREE;
        return name;
    }

  private:
    lock_name name = {nullptr, UNKNOWN_LOCATION, false};
    HOST_WIDE_INT offset = 0;
    bool indexed = false, has_branched = false;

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

    // Takes the name of the innermost member of TYPE that holds the lock. Returns false if the
    // search should go on: there is no such member, or it belongs to a wrapper such as std::mutex.
    bool take_member_of(tree type) {
        lock_name found = {nullptr, UNKNOWN_LOCATION, false};
        bool is_final = false;
        HOST_WIDE_INT position = offset;
        while (position >= 0 && !is_bare_lock(type) && contains_lock(type)) {
            if (TREE_CODE(type) == ARRAY_TYPE) {
                type = TREE_TYPE(type);
                position %= int_size_in_bytes(type);
                found.text = found.text ? join(found.text, "[]") : nullptr;
                continue;
            }
            tree field = field_at(type, position);
            if (!field) // a declared lock may have one of libc's further in
                break;
            if (is_users_field(field) && (!found.text || !is_lock_wrapper(type))) {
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
        if (is_gimple_call(SSA_NAME_DEF_STMT(pointer)))
            take_member_by_uses(pointer);
        if (auto *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(pointer)))
            take_common_name(phi);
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
        offset += constant_part(distance);
        indexed |= TREE_CODE(distance) != INTEGER_CST;
        return source;
    }

    // The optimiser may compute a pointer anew on each way into a block, as at the top of a loop.
    // Only one such block is searched, since more would multiply the ways.
    void take_common_name(gphi *phi) {
        if (has_branched)
            return;
        has_branched = true;
        lock_name common = name;
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
            lock_name found = lock_tracer(*this).trace(gimple_phi_arg_def(phi, i), offset);
            if (!found.text || found.from_caller || (i && strcmp(found.text, common.text) != 0))
                return;
            common = found;
        }
        name = common;
    }

    // A pointer fresh from new or malloc has no type, but the statements that use it do.
    void take_member_by_uses(tree pointer) {
        imm_use_iterator uses;
        use_operand_p use = nullptr;
        FOR_EACH_IMM_USE_FAST(use, uses, pointer) {
            tree type = type_assumed_by(USE_STMT(use), pointer);
            if (type && take_member_of(type))
                return;
        }
    }

    // The lock is known only by the variable or member, at PLACE, that points to it.
    void take_name_of_pointer(tree place) {
        bool is_in_library_object = false; // such as a vector, a unique_ptr or a lock_guard
        for (;; place = TREE_OPERAND(place, 0)) {
            if (TREE_CODE(place) == ARRAY_REF)
                indexed = true;
            else if (TREE_CODE(place) == COMPONENT_REF && !is_users_field(TREE_OPERAND(place, 1)))
                is_in_library_object = true;
            else
                break;
        }
        const char *suffix = indexed || offset ? "[]" : "";
        // A guard object's pointer says nothing about the lock that it was given.
        if (VAR_P(place) && DECL_NAME(place) && (is_global_var(place) || !is_in_library_object)) {
            take(join(qualified_name(place), suffix), place);
        } else if (TREE_CODE(place) == COMPONENT_REF &&
                   !DECL_CXX_CONSTRUCTOR_P(current_function_decl)) {
            tree field = TREE_OPERAND(place, 1);
            take(join(field_name(field, TREE_TYPE(TREE_OPERAND(place, 0))), suffix), field);
        } else {
            name.from_caller = true;
        }
    }
};

} // namespace

lock_name name_lock_at(tree pointer, HOST_WIDE_INT offset) {
    return lock_tracer().trace(pointer, offset);
}
