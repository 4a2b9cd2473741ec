// What must be learnt about a function while it is still GIMPLE, for the probe pass to use.
#ifndef PROFPLUG_PLUGIN_SURVEY_PASS_H
#define PROFPLUG_PLUGIN_SURVEY_PASS_H

#include "assembly.h"
#include "lock_names.h"

struct function_survey {
    const char *reason_for_no_probes; // or null
    auto_vec<label_id> lock_variables;
    id_map<lock_name> locks_by_call; // keyed by the call's location
    id_map<unsigned> hooks_by_call;  // likewise: their hook_flags
};

// Of the function being compiled; null for one that is left wholly alone.
extern function_survey *survey;

// The runtime finds paths by unwinding, from any instruction. The flags that this sets belong to
// the unit, and also to each function that has optimisation options of its own.
void require_unwind_tables();

opt_pass *make_survey_pass();

#endif
