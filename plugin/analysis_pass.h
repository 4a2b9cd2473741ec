// What must be learnt about a function while it is still GIMPLE, for the probe pass to use.
#ifndef PROFPLUG_PLUGIN_ANALYSIS_PASS_H
#define PROFPLUG_PLUGIN_ANALYSIS_PASS_H

#include "assembly.h"
#include "lock_names.h"

struct function_analysis {
    const char *reason_for_no_probes; // or null
    auto_vec<label_id> lock_variables;
    id_map<lock_name> locks_by_call; // keyed by the call's location
    id_map<unsigned> hooks_by_call;  // the hook_flags of each hook's call, keyed in the same way
};

// The analysis of the function being compiled. It is null if the plugin skips that function.
extern function_analysis *analysis;

// Why the plugin must not change FUN in any way, or null.
const char *reason_to_skip(function *fun);

// The runtime finds paths by unwinding, from any instruction. The flags that this sets belong to
// the unit, and also to each function that has optimisation options of its own.
void require_unwind_tables();

opt_pass *make_analysis_pass();

#endif
