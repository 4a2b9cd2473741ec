// Runs after the last GIMPLE optimisation. It sees
//
//     _1 = &this_2(D)->mutex_.mu_._M_mutex;  pthread_mutex_lock (_1);  ... = &cache_lock;
//
// and leaves the code as it is, noting that this call takes "DBImpl::mutex_" and that the function
// mentions the variable cache_lock.
#include "analysis_pass.h"

#include "arguments.h"
#include "call_sites.h"
#include "hooks.h"
#include "lock_types.h"
#include "lock_variables.h"
#include "names.h"
#include "processor.h"

function_analysis *analysis;

namespace {

// Names the lock that CALL passes to a function such as std::lock, judging by the types of its
// parameters. Returns false if no argument is a lock, or if two locks have different names.
bool name_lock_arguments(const gcall *call, lock_name &shared) {
    bool has_lock = false;
    tree parameter = gimple_call_fntype(call) ? TYPE_ARG_TYPES(gimple_call_fntype(call)) : nullptr;
    for (unsigned i = 0; parameter && i < gimple_call_num_args(call); i++) {
        tree type = TREE_VALUE(parameter);
        parameter = TREE_CHAIN(parameter);
        tree target = POINTER_TYPE_P(type) ? TREE_TYPE(type) : void_type_node;
        if (!is_bare_lock(target) && !is_lock_wrapper(target) && !is_declared_struct(target))
            continue;
        lock_name name = name_lock_at(gimple_call_arg(call, i), offset_of_lock(target));
        if (has_lock && !(name.text && shared.text && !strcmp(name.text, shared.text)))
            return false;
        shared = name;
        has_lock = true;
    }
    return has_lock;
}

void analyse_call(gcall *call) {
    unsigned hook = hook_flags_of(call);
    if (hook)
        analysis->hooks_by_call.put(gimple_location(call), hook);
    if ((hook & HOOK_NAMES_LOCK) ||
        (wrapped_kind_of(call) == wrapped::lock && gimple_call_num_args(call) > 0)) {
        tree lock = gimple_call_arg(call, 0);
        analysis->locks_by_call.put(gimple_location(call), name_lock_at(lock));
        if (TREE_CODE(lock) == ADDR_EXPR)
            describe_lock_variables(TREE_OPERAND(lock, 0), true, analysis->lock_variables);
        return;
    }
    lock_name name = {};
    if (name_lock_arguments(call, name))
        analysis->locks_by_call.put(gimple_location(call), name);
}

bool analyse_operand(gimple *, tree object, tree, void *) {
    describe_lock_variables(get_base_address(object), false, analysis->lock_variables);
    return false;
}

void analyse_block(basic_block block) {
    for (auto at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
        walk_stmt_load_store_addr_ops(at.phi(), nullptr, nullptr, nullptr, analyse_operand);
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
        walk_stmt_load_store_addr_ops(gsi_stmt(at), nullptr, analyse_operand, nullptr,
                                      analyse_operand);
        if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)))
            analyse_call(call);
    }
}

struct analysis_pass : gimple_opt_pass {
    analysis_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_analysis"), g) {}

    unsigned execute(function *fun) override {
        delete analysis;
        analysis = nullptr;
        forget_names();

        const char *reason = reason_to_skip(fun);
        if (!reason) {
            require_unwind_tables();
            reason = reason_to_omit_probes(fun);
            analysis = new function_analysis();
            analysis->reason_for_no_probes = reason;
            basic_block block = nullptr;
            FOR_EACH_BB_FN(block, fun) {
                analyse_block(block);
            }
        }
        if (reason && options.explain)
            inform(DECL_SOURCE_LOCATION(fun->decl), "profplug: no probes in %qs: %s",
                   qualified_name(DECL_ORIGIN(fun->decl)), reason);
        return 0;
    }
};

} // namespace

const char *reason_to_skip(function *fun) {
    if (has_attribute(fun->decl, "naked"))
        return "it is naked";
    if (fun->calls_eh_return)
        return "it returns through __builtin_eh_return";
    if (flag_split_stack)
        return "-fsplit-stack is on";
    const char *reason = target_reason_to_skip_unit();
    return reason ? reason : target_reason_to_skip(fun);
}

void require_unwind_tables() {
    flag_unwind_tables = flag_asynchronous_unwind_tables = 1;
}

opt_pass *make_analysis_pass() {
    return new analysis_pass;
}
