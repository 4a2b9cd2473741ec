// Runs after the last GIMPLE optimisation. It sees
//
//     _1 = &this_2(D)->mutex_.mu_._M_mutex;  pthread_mutex_lock (_1);  ... = &cache_lock;
//
// and leaves the code as it is, noting that this call takes "DBImpl::mutex_" and that the function
// mentions the variable cache_lock.
#include "survey_pass.h"

#include "arguments.h"
#include "call_sites.h"
#include "hooks.h"
#include "lock_types.h"
#include "lock_variables.h"
#include "names.h"
#include "processor.h"

function_survey *survey;

namespace {

// Names what CALL's arguments that are declared to point to locks have in common, as std::lock's
// often do. False if there are none, or they differ.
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

void survey_call(gcall *call) {
    unsigned hook = hook_flags_of(call);
    if (hook)
        survey->hooks_by_call.put(gimple_location(call), hook);
    if ((hook & HOOK_NAMES_LOCK) ||
        (wrapped_kind_of(call) == wrapped::lock && gimple_call_num_args(call) > 0)) {
        tree lock = gimple_call_arg(call, 0);
        survey->locks_by_call.put(gimple_location(call), name_lock_at(lock));
        if (TREE_CODE(lock) == ADDR_EXPR)
            describe_lock_variables(TREE_OPERAND(lock, 0), true, survey->lock_variables);
        return;
    }
    lock_name name = {};
    if (name_lock_arguments(call, name))
        survey->locks_by_call.put(gimple_location(call), name);
}

bool survey_mention(gimple *, tree object, tree, void *) {
    describe_lock_variables(get_base_address(object), false, survey->lock_variables);
    return false;
}

void survey_block(basic_block block) {
    for (auto at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
        walk_stmt_load_store_addr_ops(at.phi(), nullptr, nullptr, nullptr, survey_mention);
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
        walk_stmt_load_store_addr_ops(gsi_stmt(at), nullptr, survey_mention, nullptr,
                                      survey_mention);
        if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)))
            survey_call(call);
    }
}

const char *reason_to_leave_alone(function *fun) {
    if (lookup_attribute("naked", DECL_ATTRIBUTES(fun->decl)))
        return "it is naked";
    if (fun->calls_eh_return)
        return "it returns through __builtin_eh_return";
    if (flag_split_stack)
        return "-fsplit-stack is on";
    const char *reason = target_objection_to_unit();
    return reason ? reason : target_objection(fun);
}

struct survey_pass : gimple_opt_pass {
    survey_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_survey"), g) {}

    unsigned execute(function *fun) override {
        delete survey;
        survey = nullptr;
        forget_names();

        const char *reason = reason_to_leave_alone(fun);
        if (!reason) {
            require_unwind_tables();
            reason = reason_to_leave_out(fun);
            survey = new function_survey();
            survey->reason_for_no_probes = reason;
            basic_block block = nullptr;
            FOR_EACH_BB_FN(block, fun) {
                survey_block(block);
            }
        }
        if (reason && options.explain)
            inform(DECL_SOURCE_LOCATION(fun->decl), "profplug: no probes in %qs: %s",
                   qualified_name(DECL_ORIGIN(fun->decl)), reason);
        return 0;
    }
};

} // namespace

void require_unwind_tables() {
    flag_unwind_tables = flag_asynchronous_unwind_tables = 1;
}

opt_pass *make_survey_pass() {
    return new survey_pass;
}
