// The calls whose place in the source the runtime may ask for: the wrapped ones, and any that may
// lead into a library, which can make wrapped calls of its own.
#ifndef PROFPLUG_PLUGIN_CALL_SITES_H
#define PROFPLUG_PLUGIN_CALL_SITES_H

#include "assembly.h"

// The function that CALL calls, and its symbol; null for a call through a pointer.
tree callee_decl(rtx_insn *call);
const char *callee_symbol(rtx_insn *call);

bool is_call_of_interest(rtx_insn *call);

// Writes the operands of CALL's PP_ITEM_CALL that follow its offset.
void write_call_description(rtx_insn *call);

// A pass that keeps GCC from merging wrapped calls made on different lines.
opt_pass *make_distinct_calls_pass();

#endif
