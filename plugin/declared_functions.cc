#include "declared_functions.h"

#include "arguments.h"
#include "lock_types.h"
#include "names.h"

namespace {

const char declared_mark[] = "profplug declared";

hash_set<const declaration *> &matched() {
    static auto *lines = new hash_set<const declaration *>;
    return *lines;
}

bool is_method(tree decl) {
    return TREE_CODE(TREE_TYPE(decl)) == METHOD_TYPE;
}

// A declared name may leave out outer scopes: Pool::get matches db::Pool::get, but get does not.
bool is_named_by(const char *name, const char *declared) {
    size_t length = strlen(name);
    size_t tail = strlen(declared);
    if (length <= tail + 2 || !strstr(declared, "::"))
        return !strcmp(name, declared);
    return !strcmp(name + length - tail, declared) && name[length - tail - 1] == ':';
}

// Null if DECL has no such parameter. Without a prototype, only a definition has parameters.
tree parameter_type(tree decl, unsigned index) {
    bool has_prototype = prototype_p(TREE_TYPE(decl));
    tree at = chain_index(static_cast<int>(index),
                          has_prototype ? TYPE_ARG_TYPES(TREE_TYPE(decl)) : DECL_ARGUMENTS(decl));
    if (!at || at == void_list_node)
        return NULL_TREE;
    return has_prototype ? TREE_VALUE(at) : TREE_TYPE(at);
}

bool is_number(tree type) {
    return type && INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) <= POINTER_SIZE;
}

bool is_pointer(tree type) {
    return type && POINTER_TYPE_P(type);
}

const char *find_operand_mismatch(tree decl, const declaration &line, marker mark) {
    operand value = line.operands[mark];
    if (value.place == operand::this_pointer && !is_method(decl))
        return "it has no 'this'";
    tree type = operand_type(decl, value);
    const char *name =
        join(value.place == operand::output_argument ? "'*" : "'", marker_name(mark));
    if (mark == MARK_SIZE || mark == MARK_COUNT)
        return is_number(type) ? nullptr : join(name, "' is not a whole number");
    if (!line.resource)
        return is_pointer(type) ? nullptr : join(name, "' is not a pointer");
    return is_pointer(type) || is_number(type)
               ? nullptr
               : join(name, "' is neither a pointer nor a whole number");
}

// Why LINE cannot apply to DECL, or null.
const char *find_mismatch(tree decl, const declaration &line) {
    if (line.argument_count && !parameter_type(decl, line.argument_count - 1 + is_method(decl)))
        return "it has fewer parameters than the line lists";
    for (unsigned mark = 0; mark < MARKERS; mark++)
        if (const char *fault = line.operands[mark]
                                    ? find_operand_mismatch(decl, line, static_cast<marker>(mark))
                                    : nullptr)
            return fault;
    tree result = TREE_TYPE(TREE_TYPE(decl));
    if (line.test && !is_number(result) && !is_pointer(result))
        return "its result cannot be compared with a number";
    return nullptr;
}

bool fits(tree decl, const declaration &line, const char *name) {
    location_t place = DECL_SOURCE_LOCATION(decl);
    // A declaration like `int f();` hides the parameters. The definition will get the hooks.
    if (!prototype_p(TREE_TYPE(decl)) && DECL_EXTERNAL(decl) && line.argument_count)
        return false;
    const char *fault = find_mismatch(decl, line);
    if (fault && !lang_GNU_CXX())
        error_at(place, "%s does not fit %qs: %s", line.where, name, fault);
    else if (fault && options.explain)
        inform(place, "profplug: %s does not fit %qs: %s", line.where, name, fault);
    else if (options.explain)
        inform(place, "profplug: %s matches %qs, as %s%s", line.where, name, role_name(line.role),
               line.resource ? join(" ", line.resource) : "");
    return !fault;
}

void note_match(tree decl, const declaration &line) {
    matched().add(&line);
    add_attribute(decl, declared_mark);
    if (is_lock_role(line.role))
        declare_lock_type(TREE_TYPE(operand_type(decl, line.operands[MARK_IT])));
}

} // namespace

vec<const declaration *> declarations_of(tree decl) {
    static auto *known = new id_map<vec<const declaration *>>;
    bool is_known = false;
    vec<const declaration *> &lines = known->get_or_insert(DECL_UID(decl), &is_known);
    if (is_known)
        return lines;
    lines = vNULL;
    const char *name = qualified_name(decl);
    for (const declaration &line : declarations) {
        if (is_named_by(name, line.function) && fits(decl, line, name)) {
            note_match(decl, line);
            lines.safe_push(&line);
        }
    }
    return lines;
}

bool is_declared(tree decl) {
    return has_attribute(decl, declared_mark);
}

unsigned argument_index(tree decl, operand value) {
    return value.place == operand::this_pointer ? 0 : value.position + is_method(decl);
}

tree operand_type(tree decl, operand value) {
    if (value.place == operand::result)
        return TREE_TYPE(TREE_TYPE(decl));
    tree type = parameter_type(decl, argument_index(decl, value));
    if (value.place != operand::output_argument)
        return type;
    return is_pointer(type) ? TREE_TYPE(type) : NULL_TREE;
}

void explain_unmatched_declarations() {
    for (const declaration &line : declarations)
        if (options.explain && !in_lto_p && !matched().contains(&line))
            inform(UNKNOWN_LOCATION, "profplug: %s matches nothing that %s defines or calls",
                   line.where, main_input_filename);
}
