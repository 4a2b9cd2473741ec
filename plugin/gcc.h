// GCC's headers, in the order that they need, and every test of its version.
#ifndef PROFPLUG_PLUGIN_GCC_H
#define PROFPLUG_PLUGIN_GCC_H

// clang-format off
#define INCLUDE_MEMORY
#include <gcc-plugin.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <tree-pass.h>
#include <context.h>
#include <memmodel.h>
#include <df.h>
#include <ssa.h>
#include <regs.h>
#include <function-abi.h>
#include <insn-config.h>
#include <emit-rtl.h>
#include <recog.h>
#include <cgraph.h>
#include <diagnostic.h>
#include <attribs.h>
#include <calls.h>
#include <debug.h>
#include <except.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-low.h>
#include <gimple-predict.h>
#include <gimple-walk.h>
#include <gimplify.h>
#include <langhooks.h>
#include <output.h>
#include <tree-inline.h>
#include <varasm.h>
#include <bversion.h>
// clang-format on

#if BUILDING_GCC_MAJOR < 11
#error "profplug needs GCC 11 or later"
#endif

using id_hash = int_hash<uint64_t, ~0ULL, ~1ULL>;

// Trees may be collected and their addresses reused, so tables are keyed by UID or location.
template <typename Value> using id_map = hash_map<id_hash, Value>;

inline pass_data describe_pass(opt_pass_type type, const char *name) {
    return {type, name, OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0};
}

// Makes GCC's garbage collector keep the tree that VARIABLE points to.
inline void register_gc_root(const char *plugin, tree *variable) {
    auto *table = new ggc_root_tab[2]{
        {variable, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node}, LAST_GGC_ROOT_TAB};
    register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, table);
}

inline bool has_attribute(tree decl, const char *name) {
    return lookup_attribute(name, DECL_ATTRIBUTES(decl));
}

// The plugin marks declarations with attributes, because clones inherit them and link-time
// optimisation keeps them. Their names have a space, so that no source code can use one.
inline void add_attribute(tree decl, const char *name) {
    if (!has_attribute(decl, name))
        DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(decl));
}

inline void silence_warnings(gimple *statement) {
    // GCC's own function would also silence the source's statements at the same location.
    statement->no_warning = 1;
}

// A marker attribute that takes no arguments.
inline attribute_spec describe_attribute(const char *name) {
    return {name, 0, 0, false, false, false, false, nullptr, nullptr};
}

#endif
