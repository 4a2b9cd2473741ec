// What a call calls, and keeping recorded calls on different lines apart.
#ifndef PROFPLUG_PLUGIN_CALL_SITES_H
#define PROFPLUG_PLUGIN_CALL_SITES_H

#include "gcc.h"
#include "wrapped_calls.h"

template <typename Action> void for_each_call(function *fun, Action action) {
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, fun) {
        for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)))
                action(call);
    }
}

// The function that CALL calls, or null for a call through a pointer.
tree callee_decl(rtx_insn *call);

// The hook_flags of CALL, or 0 if it calls no hook.
unsigned hook_flags_of(rtx_insn *call);

wrapped wrapped_kind_of(const gcall *call);
wrapped wrapped_kind_of(rtx_insn *call);

// Passes that keep GCC from merging recorded calls made on different lines. The first two go around
// GIMPLE's tail merging, and the third ahead of RTL's cross-jumping.
opt_pass *make_pause_merging_pass();
opt_pass *make_resume_merging_pass();
opt_pass *make_distinct_calls_pass();

#endif
