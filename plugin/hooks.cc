#include "hooks.h"

#include "arguments.h"
#include "declared_functions.h"
#include "module.h"

namespace {

// A hook is called through a pointer, so its flags are an attribute of the call's function type.
const char hook_mark[] = "profplug hook";

tree api_variable;
tree measures; // a TREE_LIST of names and their declarations

// Declares the function of a `measure` line, since the source need not have done so.
tree measuring_function(const char *symbol) {
    tree name = get_identifier(symbol);
    if (tree known = purpose_member(name, measures))
        return TREE_VALUE(known);
    tree decl =
        build_fn_decl(symbol, build_function_type_list(size_type_node, ptr_type_node, NULL_TREE));
    SET_DECL_ASSEMBLER_NAME(decl, name);
    DECL_VISIBILITY_SPECIFIED(decl) = DECL_IGNORED_P(decl) = 1;
    DECL_VISIBILITY(decl) = VISIBILITY_DEFAULT;
    measures = tree_cons(name, decl, measures);
    return decl;
}

} // namespace

unsigned hook_flags_of(const gcall *call) {
    tree type = gimple_call_fntype(call);
    tree mark = type ? lookup_attribute(hook_mark, TYPE_ATTRIBUTES(type)) : NULL_TREE;
    return mark ? tree_to_uhwi(TREE_VALUE(TREE_VALUE(mark))) : 0;
}

void prepare_hooks(const char *plugin) {
    register_gc_root(plugin, &api_variable);
    register_gc_root(plugin, &measures);
}

hook_pair::hook_pair(const declaration &line, tree decl, const vec<tree> &arguments,
                     location_t location, bool is_in_body)
    : line(line), decl(decl), arguments(arguments), location(location), is_in_body(is_in_body),
      token(create_tmp_reg(size_type_node)) {}

bool hook_pair::needs_result() const {
    return line.test || line.operands[MARK_IT].place == operand::result;
}

bool hook_pair::has_leave() const {
    return line.role != PP_ROLE_INIT && line.role != PP_ROLE_FREE && line.role != PP_ROLE_CLEAR;
}

// The source did not write these statements, so they must raise no warning.
void hook_pair::add(gimple *statement) {
    gimple_set_location(statement, location);
    silence_warnings(statement);
    gimple_seq_add_stmt_without_update(&code, statement);
}

tree hook_pair::compute(tree type, tree_code operation, tree first, tree second) {
    tree result = create_tmp_reg(type);
    add(gimple_build_assign(result, operation, first, second));
    return result;
}

tree hook_pair::copy(tree value) {
    tree result = create_tmp_reg(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
    add(gimple_build_assign(result, unshare_expr(value)));
    return result;
}

tree hook_pair::convert(tree type, tree value) {
    if (!value)
        return build_zero_cst(type);
    if (POINTER_TYPE_P(type) != POINTER_TYPE_P(TREE_TYPE(value)))
        value = compute(size_type_node, NOP_EXPR, value);
    return compute(type, NOP_EXPR, value);
}

tree hook_pair::load(tree type, tree pointer, HOST_WIDE_INT offset) {
    tree any_alias = build_pointer_type_for_mode(type, ptr_mode, true);
    tree place = build2(MEM_REF, type, pointer, build_int_cst(any_alias, offset));
    TREE_THIS_NOTRAP(place) = 1;
    return copy(place);
}

void hook_pair::skip_if(tree_code comparison, tree first, tree second, tree label) {
    tree next = create_artificial_label(location);
    add(gimple_build_cond(comparison, first, second, label, next));
    add(gimple_build_label(next));
}

void hook_pair::skip_if_zero(tree value, tree label) {
    skip_if(EQ_EXPR, value, build_zero_cst(TREE_TYPE(value)), label);
}

// The variable pp_bootstrap.api, which is null until the runtime loads. With `lto` the bootstrap is
// written during the link, which may lack the plugin, so the reference is then weak.
tree hook_pair::module_api() const {
    require_bootstrap();
    if (api_variable)
        return api_variable;
    tree name = get_identifier(MODULE);
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, name, const_ptr_type_node);
    SET_DECL_ASSEMBLER_NAME(variable, name);
    TREE_PUBLIC(variable) = DECL_EXTERNAL(variable) = DECL_ARTIFICIAL(variable) = 1;
    DECL_IGNORED_P(variable) = TREE_USED(variable) = TREE_ADDRESSABLE(variable) = 1;
    DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(variable) = 1;
    DECL_WEAK(variable) = options.lto;
    return api_variable = variable;
}

tree hook_pair::context() {
    if (line.resource)
        return build_string_literal(strlen(line.resource) + 1, line.resource);
    return convert(ptr_type_node, values[MARK_POOL]);
}

tree hook_pair::handle_type() const {
    tree type = line.resource ? operand_type(decl, line.operands[MARK_IT]) : ptr_type_node;
    return build_int_cst(integer_type_node, POINTER_TYPE_P(type)  ? PP_HANDLE_POINTER
                                            : TYPE_UNSIGNED(type) ? PP_HANDLE_UNSIGNED
                                                                  : PP_HANDLE_SIGNED);
}

// MEMBER is an offset in pp_hooks.
void hook_pair::call_hook(tree api, size_t member, std::initializer_list<tree> passed,
                          tree result) {
    auto_vec<tree> types;
    auto_vec<tree> list;
    for (tree value : passed) {
        types.safe_push(POINTER_TYPE_P(TREE_TYPE(value)) ? ptr_type_node : TREE_TYPE(value));
        list.safe_push(value);
    }
    bool names_lock = is_lock_role(line.role) && member == offsetof(pp_hooks, enter);
    tree flags = build_int_cst(integer_type_node, HOOK_ANY | (is_in_body ? HOOK_IN_BODY : 0) |
                                                      (names_lock ? HOOK_NAMES_LOCK : 0));
    tree type = build_type_attribute_variant(
        build_function_type_array(result ? size_type_node : void_type_node,
                                  static_cast<int>(types.length()), types.address()),
        tree_cons(get_identifier(hook_mark), build_tree_list(NULL_TREE, flags), NULL_TREE));
    tree hook = load(build_pointer_type(type), load(ptr_type_node, api, PP_HOOKS_OFFSET),
                     static_cast<HOST_WIDE_INT>(line.role * sizeof(pp_hooks) + member));
    gcall *call = gimple_build_call_vec(hook, list);
    gimple_call_set_fntype(call, type);
    gimple_call_set_nothrow(call, true);
    if (result)
        gimple_call_set_lhs(call, result);
    add(call);
}

gimple_seq hook_pair::enter() {
    code = nullptr;
    for (unsigned mark = 0; mark < MARKERS; mark++)
        if (line.operands[mark] && line.operands[mark].place != operand::result)
            values[mark] = copy(arguments[argument_index(decl, line.operands[mark])]);
    tree done = create_artificial_label(location);
    add(gimple_build_assign(token, build_zero_cst(size_type_node)));
    if (options.lto)
        skip_if_zero(copy(build_fold_addr_expr(module_api())), done);
    tree api = copy(module_api());
    skip_if_zero(api, done);
    add(gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
    // A module with older objects in it may have loaded an older runtime.
    skip_if(LE_EXPR, load(size_type_node, api, 0), build_int_cst(size_type_node, PP_HOOKS_OFFSET),
            done);
    tree subject = line.role == PP_ROLE_REALLOC ? values[MARK_OLD] : values[MARK_IT];
    call_hook(api, offsetof(pp_hooks, enter),
              {convert(ptr_type_node, subject), context(), handle_type()}, token);
    add(gimple_build_label(done));
    return code;
}

// Returns whether the call succeeded, and stores its lock, block or handle in IT.
tree hook_pair::outcome(tree result, tree it) {
    tree succeeded = copy(integer_zero_node);
    tree done = create_artificial_label(location);
    if (line.test)
        skip_if(invert_tree_comparison(line.test, false), result,
                build_int_cst(TREE_TYPE(result), line.tested_value), done);
    operand where = line.operands[MARK_IT];
    tree value = where.place == operand::result ? result : values[MARK_IT];
    if (where.place == operand::output_argument) {
        skip_if_zero(value, done);
        value = load(TYPE_MAIN_VARIANT(operand_type(decl, where)), value, 0);
    }
    add(gimple_build_assign(it, convert(ptr_type_node, value)));
    add(gimple_build_assign(succeeded, integer_one_node));
    add(gimple_build_label(done));
    return succeeded;
}

tree hook_pair::size_of(tree it) {
    tree size = copy(convert(size_type_node, values[MARK_SIZE]));
    if (values[MARK_COUNT])
        return compute(size_type_node, MULT_EXPR, size,
                       convert(size_type_node, values[MARK_COUNT]));
    if (!line.measure)
        return size;
    tree done = create_artificial_label(location);
    skip_if_zero(it, done);
    gcall *call = gimple_build_call(measuring_function(line.measure), 1, it);
    gimple_call_set_lhs(call, size);
    add(call);
    add(gimple_build_label(done));
    return size;
}

gimple_seq hook_pair::leave_by(tree result, bool has_returned) {
    code = nullptr;
    if (!has_leave())
        return nullptr;
    tree done = create_artificial_label(location);
    skip_if_zero(token, done);
    add(gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
    tree it = copy(null_pointer_node);
    tree succeeded = has_returned && (result || !needs_result())
                         ? outcome(needs_result() ? copy(result) : NULL_TREE, it)
                         : integer_zero_node;
    tree size = size_of(it);
    call_hook(copy(module_api()), offsetof(pp_hooks, leave),
              {token, succeeded, it, size, context(), handle_type()}, NULL_TREE);
    // A destructor may still throw after the return, and the hook must not run a second time then.
    add(gimple_build_assign(token, build_zero_cst(size_type_node)));
    add(gimple_build_label(done));
    return code;
}

gimple_seq hook_pair::leave(tree result) {
    return leave_by(result, true);
}

gimple_seq hook_pair::guard(gimple_seq guarded) {
    if (!flag_exceptions || !has_leave() || TREE_NOTHROW(decl))
        return guarded;
    gimple_seq cleanup = leave_by(NULL_TREE, false);
    code = nullptr;
    add(gimple_build_try(guarded, cleanup, GIMPLE_TRY_CATCH));
    return code;
}
