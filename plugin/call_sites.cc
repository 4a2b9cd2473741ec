#include "call_sites.h"

#include "analysis_pass.h"
#include "declared_functions.h"
#include "hooks.h"
#include "names.h"

namespace {

wrapped wrapped_kind_of_callee(tree callee) {
    // With glibc before 2.34, libstdc++ reaches the lock functions through weak references.
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    if (node && node->weakref)
        callee = node->ultimate_alias_target()->decl;
    wrapped kind =
        callee && DECL_EXTERNAL(callee) ? wrapped_kind(linker_name(callee)) : wrapped::no;
    return kind == wrapped::no && callee && is_declared(callee) ? wrapped::declared : kind;
}

// Hashes the line of LOCATION, and the lines of the inlined calls that lead to it.
hashval_t hash_lines(location_t location) {
    inchash::hash lines;
    lines.add_int(LOCATION_LINE(location));
    tree block = LOCATION_BLOCK(location);
    for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block))
        if (inlined_function_outer_scope_p(block))
            lines.add_int(LOCATION_LINE(BLOCK_SOURCE_LOCATION(block)));
    return lines.end();
}

bool repeats_a_recorded_call(function *fun) {
    hash_set<tree> callees;
    bool repeats = false;
    for_each_call(fun, [&](gcall *call) {
        if (is_recorded(wrapped_kind_of(call)))
            repeats |= callees.add(hook_flags_of(call) ? gimple_call_fntype(call)
                                                       : gimple_call_fndecl(call));
    });
    return repeats;
}

// GIMPLE's tail merging cannot be told to spare one call. So it is off for the whole of a function
// that it could harm, and cross-jumping later merges what else it would have.
bool tail_merging_is_paused;

struct pause_merging_pass : gimple_opt_pass {
    pause_merging_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "*profplug_pause"), g) {}

    unsigned execute(function *fun) override {
        tail_merging_is_paused = flag_tree_tail_merge && repeats_a_recorded_call(fun);
        if (tail_merging_is_paused)
            flag_tree_tail_merge = 0;
        return 0;
    }
};

struct resume_merging_pass : gimple_opt_pass {
    resume_merging_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "*profplug_resume"), g) {}

    unsigned execute(function *) override {
        if (tail_merging_is_paused)
            flag_tree_tail_merge = 1;
        return 0;
    }
};

// Cross-jumping merges two calls only if their lists of USE expressions are equal. So each recorded
// call gets a USE of a constant that is made from its line.
struct distinct_calls_pass : rtl_opt_pass {
    distinct_calls_pass() : rtl_opt_pass(describe_pass(RTL_PASS, "profplug_calls"), g) {}

    unsigned execute(function *) override {
        for (rtx_insn *insn = get_insns(); analysis && insn; insn = NEXT_INSN(insn)) {
            if (!CALL_P(insn) || !is_recorded(wrapped_kind_of(insn)))
                continue;
            rtx use = gen_rtx_USE(VOIDmode, GEN_INT(hash_lines(INSN_LOCATION(insn))));
            add_function_usage_to(insn, gen_rtx_EXPR_LIST(VOIDmode, use, NULL_RTX));
        }
        return 0;
    }
};

} // namespace

// A call through the GOT or a register still has the decl here.
tree callee_decl(rtx_insn *call) {
    rtx target = XEXP(get_call_rtx_from(call), 0);
    tree decl = SYMBOL_REF_P(XEXP(target, 0)) ? SYMBOL_REF_DECL(XEXP(target, 0)) : MEM_EXPR(target);
    return decl && TREE_CODE(decl) == FUNCTION_DECL ? decl : NULL_TREE;
}

wrapped wrapped_kind_of(const gcall *call) {
    return hook_flags_of(call) ? wrapped::declared
                               : wrapped_kind_of_callee(gimple_call_fndecl(call));
}

unsigned hook_flags_of(rtx_insn *call) {
    bool may_be_hook = analysis && !callee_decl(call) && INSN_HAS_LOCATION(call);
    const unsigned *flags =
        may_be_hook ? analysis->hooks_by_call.get(INSN_LOCATION(call)) : nullptr;
    return flags ? *flags : 0;
}

wrapped wrapped_kind_of(rtx_insn *call) {
    return hook_flags_of(call) ? wrapped::declared : wrapped_kind_of_callee(callee_decl(call));
}

opt_pass *make_pause_merging_pass() {
    return new pause_merging_pass;
}

opt_pass *make_resume_merging_pass() {
    return new resume_merging_pass;
}

opt_pass *make_distinct_calls_pass() {
    return new distinct_calls_pass;
}
