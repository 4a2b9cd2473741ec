// Runs after the last GIMPLE optimisation. It sees
//
//     return puts (text); [tail call]         return parse (text); [tail call]
//
// and leaves the first as an ordinary call, so that what the library does is charged to this line.
// The second stays a jump, unless the function is the root of its paths.
#include "tail_calls.h"

#include "analysis_pass.h"
#include "call_sites.h"
#include "names.h"

namespace {

// A root is a function that libc calls, such as main or an exit handler. Every path starts at one.
const char root_mark[] = "profplug root";

bool registers_handler(const gcall *call) {
    tree callee = gimple_call_fndecl(call);
    return callee && DECL_NAME(callee) &&
           is_among(IDENTIFIER_POINTER(DECL_NAME(callee)),
                    {"atexit", "__cxa_atexit", "on_exit", "at_quick_exit", "pthread_key_create",
                     "tss_create"});
}

bool is_declared_root(tree decl) {
    return DECL_STATIC_CONSTRUCTOR(decl) || DECL_STATIC_DESTRUCTOR(decl) ||
           !strcmp(linker_name(decl), "main");
}

void mark_handler(tree argument) {
    if (TREE_CODE(argument) != ADDR_EXPR || TREE_CODE(TREE_OPERAND(argument, 0)) != FUNCTION_DECL)
        return;
    if (cgraph_node *node = cgraph_node::get(TREE_OPERAND(argument, 0)))
        add_attribute(node->ultimate_alias_target()->decl, root_mark);
}

bool is_root(tree decl) {
    // A clone inherits the mark, but libc calls only the original.
    const cgraph_node *node = cgraph_node::get(decl);
    return !node->split_part && !node->former_clone_of &&
           (is_declared_root(decl) || has_attribute(decl, root_mark));
}

bool is_in_library(tree callee) {
    const cgraph_node *node = cgraph_node::get(callee);
    return DECL_EXTERNAL(callee) && !(node && node->in_other_partition) &&
           (DECL_IN_SYSTEM_HEADER(callee) || fndecl_built_in_p(callee, BUILT_IN_NORMAL));
}

// These functions act on their return address, so removing a tail call would change what they do.
bool inspects_its_caller(tree callee) {
    return is_among(linker_name(callee), {"dlopen", "dlmopen", "dlsym", "dlvsym", "backtrace"});
}

bool needs_frame(const gcall *call) {
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_must_tail_p(call) || (callee && inspects_its_caller(callee)))
        return false;
    return is_root(current_function_decl) || is_recorded(wrapped_kind_of(call)) ||
           (callee && is_in_library(callee));
}

struct roots_pass : gimple_opt_pass {
    roots_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_roots"), g) {}

    unsigned execute(function *fun) override {
        // Link-time optimisation gathers constructors into one, and forgets what they were.
        if (is_declared_root(fun->decl))
            add_attribute(fun->decl, root_mark);
        for_each_call(fun, [](gcall *call) {
            if (registers_handler(call))
                for (unsigned i = 0; i < gimple_call_num_args(call); i++)
                    mark_handler(gimple_call_arg(call, i));
        });
        return 0;
    }
};

struct tail_calls_pass : gimple_opt_pass {
    tail_calls_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_tail_calls"), g) {}

    bool gate(function *) override {
        return analysis;
    }

    unsigned execute(function *fun) override {
        for_each_call(fun, [](gcall *call) {
            if (gimple_call_tail_p(call) && needs_frame(call))
                gimple_call_set_tail(call, false);
        });
        return 0;
    }
};

} // namespace

opt_pass *make_roots_pass() {
    return new roots_pass;
}

opt_pass *make_tail_calls_pass() {
    return new tail_calls_pass;
}
