#include "pointer_targets.h"

#include "declared_functions.h"
#include "names.h"

namespace {

tree targets;

tree weak_reference_to(tree function) {
    const char *symbol =
        targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
    tree decl = build_fn_decl(join("__profplug_target_", symbol), TREE_TYPE(function));
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = 0;
    DECL_WEAK(decl) = DECL_IGNORED_P(decl) = TREE_STATIC(decl) = 1;
    add_attribute(decl, "weakref");
    DECL_ATTRIBUTES(decl) = make_attribute("alias", symbol, DECL_ATTRIBUTES(decl));
    // It is too late for assemble_alias, so this does what GCC does for a target outside the unit.
    cgraph_node *node = cgraph_node::get_create(decl);
    node->alias_target = DECL_ASSEMBLER_NAME(function);
    node->alias = node->weakref = node->transparent_alias = true;
    return decl;
}

tree note_target(tree *operand, int *, void *) {
    tree decl = *operand;
    if (TREE_CODE(decl) == FUNCTION_DECL && DECL_EXTERNAL(decl) && !DECL_INITIAL(decl) &&
        !declarations_of(decl).is_empty() && !value_member(decl, targets))
        targets = tree_cons(NULL_TREE, decl, targets);
    return NULL_TREE;
}

} // namespace

void prepare_pointer_targets(const char *plugin) {
    register_gc_root(plugin, &targets);
}

// GCC knows what a unit uses only once it has lowered all the code, which is too late. While the
// first function is being lowered, the others are still trees.
void find_pointer_targets(gimple_seq first_body) {
    static bool is_done;
    if (std::exchange(is_done, true))
        return;
    walk_stmt_info walk = {};
    walk_gimple_seq(first_body, nullptr, note_target, &walk);
    symtab_node *node = nullptr;
    FOR_EACH_SYMBOL(node) {
        tree decl = node->decl;
        tree *content = VAR_P(decl) ? &DECL_INITIAL(decl) : &DECL_SAVED_TREE(decl);
        walk_tree_without_duplicates(content, note_target, nullptr);
    }
    for (tree target = targets; target; target = TREE_CHAIN(target))
        TREE_PURPOSE(target) = weak_reference_to(TREE_VALUE(target));
}

tree pointer_targets() {
    return targets;
}
