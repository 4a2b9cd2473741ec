// Only the records of functions that use a variable refer to its description. Those functions keep
// the variable in the link anyway, so --gc-sections drops the same things as without the plugin.
#include "lock_variables.h"

#include "lock_types.h"
#include "names.h"
#include "profplug/abi.h"

namespace {

constexpr unsigned most_members = 256;
constexpr unsigned most_pointers_followed = 256;

void collect_members(tree type, const char *name, pp_lock_member member, bool is_lock,
                     vec<pp_lock_member> &members) {
    if (members.length() == most_members)
        return;
    if (TREE_CODE(type) == ARRAY_TYPE) {
        HOST_WIDE_INT stride = int_size_in_bytes(TREE_TYPE(type));
        HOST_WIDE_INT size = int_size_in_bytes(type);
        if (stride <= 0 || size <= 0 || member.dimension_count == PP_LOCK_DIMENSIONS)
            return;
        member.dimensions[member.dimension_count++] = {uint64_t(stride), uint64_t(size / stride)};
        collect_members(TREE_TYPE(type), join(name, "[]"), member, is_lock, members);
    } else if (is_bare_lock(type) || (is_lock && !contains_lock(type))) {
        member.name = static_cast<pp_relative>(string_label(name));
        members.safe_push(member);
    } else if (RECORD_OR_UNION_TYPE_P(type)) {
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
            if (!is_field_with_lock(field))
                continue;
            bool adds_name = DECL_NAME(field) && !DECL_ARTIFICIAL(field) && !is_lock_wrapper(type);
            pp_lock_member inner = member;
            inner.offset += int_byte_position(field);
            collect_members(TREE_TYPE(field),
                            adds_name ? join(name, ".", IDENTIFIER_POINTER(DECL_NAME(field)))
                                      : name,
                            inner, false, members);
        }
    }
}

// Each member's `name` holds a label_id.
label_id write_variable(tree decl, const vec<pp_lock_member> &members) {
    label_id label = new_label();
    expanded_location place = place_of(DECL_SOURCE_LOCATION(decl));
    rtx address = XEXP(DECL_RTL(decl), 0);
    assemble_external(decl);
    write_line("\t.pushsection .data.rel.ro.profplug,\"aw\",%%progbits,unique,%u", label);
    fprintf(asm_out_file, "\t.balign 8\n" LABEL ":\t.8byte ", label);
    output_addr_const(asm_out_file, address);
    fputc('\n', asm_out_file);
    write_relative(string_label(place.file));
    write_line("\t.4byte %d,%d,%u", place.line, !DECL_EXTERNAL(decl), members.length());
    for (const pp_lock_member &member : members) {
        write_line("\t.8byte %" PRIu64, member.offset);
        write_relative(member.name);
        write_line("\t.4byte %u", member.dimension_count);
        for (const auto &dimension : member.dimensions)
            write_line("\t.8byte %" PRIu64 ",%" PRIu64, dimension.stride, dimension.count);
    }
    write_line("\t.popsection");
    return label;
}

void describe_one(tree decl, bool is_lock, vec<label_id> &labels) {
    static id_map<label_id> *written;
    if (!DECL_NAME(decl) || !(is_lock || contains_lock(TREE_TYPE(decl))))
        return;
    if (!written)
        written = new id_map<label_id>;
    label_id &label = written->get_or_insert(DECL_UID(decl));
    if (!label) {
        auto_vec<pp_lock_member> members;
        collect_members(TREE_TYPE(decl), qualified_name(decl), {}, is_lock, members);
        if (members.is_empty())
            return;
        label = write_variable(decl, members);
    }
    if (!labels.contains(label))
        labels.safe_push(label);
}

bool has_one_address(tree decl) {
    return VAR_P(decl) && is_global_var(decl) && !DECL_THREAD_LOCAL_P(decl) &&
           !DECL_HARD_REGISTER(decl) && !DECL_HAS_VALUE_EXPR_P(decl);
}

} // namespace

void describe_lock_variables(tree decl, bool is_lock, vec<label_id> &labels) {
    if (!has_one_address(decl))
        return;
    describe_one(decl, is_lock, labels);
    varpool_node *node = varpool_node::get(decl);
    ipa_ref *pointer = nullptr;
    if (!node || DECL_EXTERNAL(decl))
        return;
    for (unsigned i = 0; i < most_pointers_followed && node->iterate_reference(i, pointer); i++)
        if (has_one_address(pointer->referred->decl))
            describe_one(pointer->referred->decl, false, labels);
}
