// Runs after every GIMPLE optimisation and warning. It sees
//
//     fd_3 = open (path_2(D), 0);
//
// and leaves
//
//     fd_3 = __profplug_open (path_2(D), 0);
//
// The unit gets a weak __profplug_open that jumps to open, so the program links and runs as before.
// The static runtime overrides it with the wrapper, and the shared one rebinds its jump.
#include "rewrite_pass.h"

#include "analysis_pass.h"
#include "assembly.h"
#include "call_sites.h"
#include "names.h"
#include "processor.h"

namespace {

// A TREE_LIST. Each purpose is a library function's declaration, and its value is the stub's.
tree stubs;

vec<const char *> top_level_asms;

// GCC forgets these before it compiles the first function.
void save_top_level_asms(void *, void *) {
    for (auto *node = symtab->first_asm_symbol(); node; node = static_cast<asm_node *>(node->next))
        if (TREE_CODE(node->asm_str) == STRING_CST)
            top_level_asms.safe_push(xstrdup(TREE_STRING_POINTER(node->asm_str)));
}

bool has_word(const char *text, const char *word) {
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
        if ((at == text || !ISIDNUM(at[-1])) && !ISIDNUM(at[strlen(word)]))
            return true;
    return false;
}

// A stub serves the whole module, so it cannot stand for a symbol that means something special in
// this unit: one that the unit defines under any name, or gives a version with .symver.
bool is_units_own(tree callee) {
    symtab_node *node = symtab_node::get_for_asmname(DECL_ASSEMBLER_NAME(callee));
    for (; node; node = node->next_sharing_asm_name)
        if (!DECL_EXTERNAL(node->decl) || node->in_other_partition)
            return true;
    for (const char *text : top_level_asms)
        if (has_word(text, linker_name(callee)))
            return true;
    return false;
}

bool can_rewrite(tree callee) {
    if (DECL_WEAK(callee) ||
        (DECL_VISIBILITY_SPECIFIED(callee) && DECL_VISIBILITY(callee) != VISIBILITY_DEFAULT))
        return false;
    return !has_attribute(callee, "weakref") && !is_units_own(callee);
}

tree declare_stub(tree callee) {
    tree name = get_identifier(join(PP_STUB_PREFIX, linker_name(callee)));
    tree stub = build_decl(DECL_SOURCE_LOCATION(callee), FUNCTION_DECL, name, TREE_TYPE(callee));
    SET_DECL_ASSEMBLER_NAME(stub, name);
    TREE_PUBLIC(stub) = DECL_EXTERNAL(stub) = DECL_ARTIFICIAL(stub) = 1;
    DECL_VISIBILITY(stub) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(stub) = 1;

    DECL_ATTRIBUTES(stub) = DECL_ATTRIBUTES(callee);
    TREE_NOTHROW(stub) = TREE_NOTHROW(callee);
    TREE_THIS_VOLATILE(stub) = TREE_THIS_VOLATILE(callee); // noreturn
    TREE_READONLY(stub) = TREE_READONLY(callee);
    DECL_PURE_P(stub) = DECL_PURE_P(callee);
    DECL_IS_MALLOC(stub) = DECL_IS_MALLOC(callee);
    // GCC knows this of vfork by its name alone.
    DECL_IS_RETURNS_TWICE(stub) = (flags_from_decl_or_type(callee) & ECF_RETURNS_TWICE) != 0;
    return stub;
}

// Null if calls of CALLEE must stay as they are.
tree stub_for(tree callee) {
    tree entry = purpose_member(callee, stubs);
    if (!entry)
        entry = stubs =
            tree_cons(callee, can_rewrite(callee) ? declare_stub(callee) : NULL_TREE, stubs);
    return TREE_VALUE(entry);
}

void rewrite_call(gcall *call) {
    wrapped kind = wrapped_kind_of(call);
    if (kind == wrapped::no || kind == wrapped::heap || kind == wrapped::declared)
        return;
    if (tree stub = stub_for(gimple_call_fndecl(call))) {
        DECL_NAME(stub) = DECL_ASSEMBLER_NAME(stub);
        gimple_call_set_fndecl(call, stub);
        update_stmt(call);
    }
}

void write_stub(const char *name, tree callee) {
    write_line("\t.pushsection .text.%s,\"axG\",%%progbits,%s,comdat\n\t.balign 8", name, name);
    write_line("\t.weak %s\n\t.hidden %s\n\t.type %s,%%function", name, name, name);
    write_line("%s:\n\t.cfi_startproc", name);
    target_write_stub(linker_name(callee), !flag_plt || has_attribute(callee, "noplt"));
    write_line("\t.cfi_endproc\n\t.size %s,.-%s\n\t.popsection", name, name);
}

struct rewrite_pass : gimple_opt_pass {
    rewrite_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_rewrite"), g) {}

    bool gate(function *) override {
        return analysis;
    }

    unsigned execute(function *fun) override {
        for_each_call(fun, rewrite_call);
        return 0;
    }
};

// GCC gives a few warnings even later, as it expands calls, and they must name `open`, not its
// stub. So after the rewriting has been dumped, each stub takes the real function's name, but not
// its symbol.
struct source_names_pass : gimple_opt_pass {
    source_names_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "*profplug_names"), g) {}

    unsigned execute(function *) override {
        for (tree entry = stubs; entry; entry = TREE_CHAIN(entry))
            if (TREE_VALUE(entry))
                DECL_NAME(TREE_VALUE(entry)) = DECL_NAME(TREE_PURPOSE(entry));
        return 0;
    }
};

} // namespace

void prepare_rewriting(const char *plugin) {
    register_gc_root(plugin, &stubs);
    register_callback(plugin, PLUGIN_ALL_IPA_PASSES_START, save_top_level_asms, nullptr);
}

opt_pass *make_rewrite_pass() {
    return new rewrite_pass;
}

opt_pass *make_source_names_pass() {
    return new source_names_pass;
}

void write_stubs() {
    // Two declarations may share a symbol, and a later pass may have deleted every call of one.
    hash_set<tree> written;
    for (tree entry = stubs; entry; entry = TREE_CHAIN(entry)) {
        tree name = TREE_VALUE(entry) ? DECL_ASSEMBLER_NAME(TREE_VALUE(entry)) : NULL_TREE;
        if (name && TREE_SYMBOL_REFERENCED(name) && !written.add(name))
            write_stub(IDENTIFIER_POINTER(name), TREE_PURPOSE(entry));
    }
}
