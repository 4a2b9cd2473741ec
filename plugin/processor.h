// All that the plugin knows about the processor. One target_*.cc is built.
#ifndef PROFPLUG_PLUGIN_PROCESSOR_H
#define PROFPLUG_PLUGIN_PROCESSOR_H

#include "gcc.h"
#include "profplug/abi.h"

// Why FUN's calling convention rules out probes, or null.
const char *target_objection(function *fun);

// Whether INSN must stay first at a function's entry or at the target of an indirect jump.
bool target_keeps_first(rtx_insn *insn);

// Whether a tail call of the current function would find its stack in order after a real call,
// given that it passes nothing in memory.
bool target_can_hold_tail_calls();

// For pp_code.frame_size.
unsigned target_frame_size();

struct probe_space {
    unsigned room;
    const char *text;
};

struct probe_request {
    pp_item kind;
    rtx_insn *insn;      // the return or tail call that follows, if any
    bool is_brief;       // of the function
    bool calls_own_code; // of a tail call: it is direct, and not to a system library
};

probe_space target_probe_space(const probe_request &request);

// Tells callers' register allocation, after INSN, what the current function's probes overwrite.
void target_declare_scratch(rtx_insn *insn);

inline bool insn_name_starts_with(rtx_insn *insn, const char *prefix) {
    int code = recog_memoized(insn);
    return code >= 0 && !strncmp(get_insn_name(code), prefix, strlen(prefix));
}

#endif
