// Runs before control flow is lowered, and so before all inlining. Given `lock spin_lock(it)` it
// sees
//
//     void spin_lock (struct spin *s) { BODY; }
//
// and leaves
//
//     void spin_lock (struct spin *s) { token = ENTER (s); BODY; if (token) LEAVE (token, s); }
//
// With the hooks in the body, calls through pointers and from other code count too. A function
// that is defined elsewhere may have been built without the plugin, so its calls get hooks as well.
// A call through a pointer gets them if the pointer turns out to equal such a function's address.
#include "track_pass.h"

#include "analysis_pass.h"
#include "declared_functions.h"
#include "hooks.h"
#include "pointer_targets.h"

namespace {

// Calls ACTION with an iterator and the statement, for each statement of the given type in CODE.
template <typename Statement, typename Action> void for_each(gimple_seq *code, Action action) {
    walk_stmt_info walk = {};
    walk.info = &action;
    auto visit = [](gimple_stmt_iterator *at, bool *, walk_stmt_info *walk) {
        if (auto *statement = dyn_cast<Statement *>(gsi_stmt(*at)))
            (*static_cast<Action *>(walk->info))(at, statement);
        return NULL_TREE;
    };
    walk_gimple_seq_mod(code, visit, nullptr, &walk);
}

gimple_seq sequence_of(std::initializer_list<gimple_seq> parts) {
    gimple_seq whole = nullptr;
    for (gimple_seq part : parts)
        gimple_seq_add_seq_without_update(&whole, part);
    return whole;
}

gimple_seq sequence_with(gimple *statement) {
    gimple_seq code = nullptr;
    gimple_seq_add_stmt_without_update(&code, statement);
    return code;
}

// Gives CALL a result of its own, and returns the statement that passes it on, if any.
gimple_seq keep_result(gcall *call) {
    tree destination = gimple_call_lhs(call);
    tree result = create_tmp_reg(TYPE_MAIN_VARIANT(gimple_call_return_type(call)));
    gimple_call_set_lhs(call, result);
    if (!destination)
        return nullptr;
    gassign *assignment = gimple_build_assign(destination, result);
    gimple_set_location(assignment, gimple_location(call));
    return sequence_with(assignment);
}

bool can_instrument(const gcall *call, tree callee) {
    return DECL_EXTERNAL(callee) && !gimple_call_must_tail_p(call) &&
           !(gimple_call_flags(call) & (ECF_NORETURN | ECF_RETURNS_TWICE)) &&
           types_compatible_p(gimple_call_fntype(call), TREE_TYPE(callee));
}

// Returns CALL between the hooks of CALLEE.
gimple_seq with_hooks(gcall *call, tree callee) {
    auto_vec<tree> arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        arguments.safe_push(gimple_call_arg(call, i));
    gimple_seq code = sequence_with(call);
    gimple_seq pass_on = nullptr;
    bool has_result = false;
    for (const declaration *line : declarations_of(callee)) {
        hook_pair hooks(*line, callee, arguments, gimple_location(call), false);
        if (hooks.needs_result() && !std::exchange(has_result, true))
            pass_on = keep_result(call);
        code = sequence_of({hooks.enter(), hooks.guard(code), hooks.leave(gimple_call_lhs(call))});
    }
    return sequence_of({code, pass_on});
}

// Returns `if (POINTER == &TARGET) HOOKED; else OTHERWISE;`, where POINTER is what CALL calls.
gimple_seq choose_by_pointer(const gcall *call, tree target, gimple_seq hooked,
                             gimple_seq otherwise) {
    location_t location = gimple_location(call);
    tree same = create_artificial_label(location);
    tree different = create_artificial_label(location);
    tree done = create_artificial_label(location);
    tree address = create_tmp_reg(TREE_TYPE(gimple_call_fn(call)));
    auto added = [&](gimple *statement) {
        gimple_set_location(statement, location);
        silence_warnings(statement);
        return sequence_with(statement);
    };
    return sequence_of(
        {added(gimple_build_assign(address, build_fold_addr_expr(target))),
         added(gimple_build_cond(EQ_EXPR, gimple_call_fn(call), address, same, different)),
         added(gimple_build_label(same)), hooked, added(gimple_build_goto(done)),
         added(gimple_build_label(different)), otherwise, added(gimple_build_label(done))});
}

// Takes the statement at AT out. Its replacement then goes before AT.
void take_out(gimple_stmt_iterator *at) {
    // The walk goes on after this placeholder, and so does not meet the call again.
    gsi_insert_after_without_update(at, gimple_build_nop(), GSI_SAME_STMT);
    gsi_remove(at, false);
}

void instrument_indirect_call(gimple_stmt_iterator *at, gcall *call) {
    auto_vec<tree> targets;
    for (tree target = pointer_targets(); target; target = TREE_CHAIN(target))
        if (can_instrument(call, TREE_VALUE(target)))
            targets.safe_push(target);
    if (targets.is_empty())
        return;
    take_out(at);
    // An SSA name may be set in only one place.
    tree result = gimple_call_lhs(call);
    gimple_seq pass_on = result && TREE_CODE(result) == SSA_NAME ? keep_result(call) : nullptr;
    gimple_seq code = sequence_with(call);
    for (tree target : targets)
        code = choose_by_pointer(call, TREE_PURPOSE(target),
                                 with_hooks(as_a<gcall *>(gimple_copy(call)), TREE_VALUE(target)),
                                 code);
    gsi_insert_seq_before_without_update(at, sequence_of({code, pass_on}), GSI_SAME_STMT);
}

void instrument_call(gimple_stmt_iterator *at, gcall *call) {
    tree callee = gimple_call_fndecl(call);
    if (callee && can_instrument(call, callee) && !declarations_of(callee).is_empty()) {
        take_out(at);
        gsi_insert_seq_before_without_update(at, with_hooks(call, callee), GSI_SAME_STMT);
    } else if (!gimple_call_internal_p(call) && is_gimple_reg(gimple_call_fn(call))) {
        instrument_indirect_call(at, call);
    }
}

void instrument_body(tree decl, gbind *body, const declaration &line) {
    auto_vec<tree> parameters;
    for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter))
        parameters.safe_push(parameter);
    hook_pair hooks(line, decl, parameters, DECL_SOURCE_LOCATION(decl), true);
    gimple_seq enter = hooks.enter();
    gimple_seq code = gimple_bind_body(body);
    bool reaches_end = gimple_seq_may_fallthru(code);
    for_each<greturn>(&code, [&](gimple_stmt_iterator *at, greturn *exit) {
        gsi_insert_seq_before_without_update(at, hooks.leave(gimple_return_retval(exit)),
                                             GSI_SAME_STMT);
    });
    gimple_bind_set_body(body, sequence_of({enter, hooks.guard(code),
                                            reaches_end ? hooks.leave(NULL_TREE) : nullptr}));
}

// Nothing may follow a call that the source requires to be a jump.
bool has_required_tail_call(gimple_seq body) {
    bool has_one = false;
    for_each<gcall>(&body, [&](gimple_stmt_iterator *, gcall *call) {
        has_one |= gimple_call_must_tail_p(call);
    });
    return has_one;
}

struct track_pass : gimple_opt_pass {
    track_pass() : gimple_opt_pass(describe_pass(GIMPLE_PASS, "profplug_track"), g) {}

    bool gate(function *fun) override {
        return !declarations.is_empty() && !reason_to_skip(fun);
    }

    unsigned execute(function *fun) override {
        gimple_seq body = gimple_body(fun->decl);
        auto *outermost = body ? dyn_cast<gbind *>(gimple_seq_first_stmt(body)) : nullptr;
        if (!outermost)
            return 0;
        find_pointer_targets(body);
        for_each<gcall>(gimple_bind_body_ptr(outermost), instrument_call);
        for (const declaration *line : declarations_of(fun->decl))
            if (!has_required_tail_call(body))
                instrument_body(fun->decl, outermost, *line);
        return 0;
    }
};

// Turns off GCC's function splitting for declared functions. The runtime leaves one frame out of a
// hook's path, and a hook in a split-off part would have two frames to leave out.
void keep_declared_functions_whole(void *gate, void *) {
    if (current_function_decl && current_pass->name && !strcmp(current_pass->name, "fnsplit") &&
        is_declared(current_function_decl))
        *static_cast<bool *>(gate) = false;
}

} // namespace

void prepare_tracking(const char *plugin) {
    prepare_hooks(plugin);
    if (declarations.is_empty())
        return;
    prepare_pointer_targets(plugin);
    register_callback(plugin, PLUGIN_OVERRIDE_GATE, keep_declared_functions_whole, nullptr);
}

opt_pass *make_track_pass() {
    return new track_pass;
}
