// All that the plugin knows about the processor. One target_*.cc is built.
#ifndef PROFPLUG_PLUGIN_PROCESSOR_H
#define PROFPLUG_PLUGIN_PROCESSOR_H

#include "gcc.h"
#include "profplug/abi.h"

// Why the unit must be skipped, or null. It may be asked before GCC has settled its options.
const char *target_reason_to_skip_unit();

// Why FUN's calling convention rules out probes, or null.
const char *target_reason_to_skip(function *fun);

// Whether INSN must stay first at a function's entry or at the target of an indirect jump.
bool target_keeps_first(rtx_insn *insn);

// The assembly of a probe's room, given the return that an exit probe stands before, or null.
const char *target_room(rtx_insn *return_insn);
extern const unsigned target_room_size;

// Assembly that must precede the room at the current function's entry, or null.
const char *target_entry_preamble();

// The registers that the unwind tables still place on the stack as the current function leaves.
HARD_REG_SET target_popped_registers();

// The registers that a probe may change. It keeps only what the usual calling convention needs.
HARD_REG_SET target_probe_clobbers();

// Writes the instructions of a stub that jumps to SYMBOL.
void target_write_stub(const char *symbol, bool avoids_plt);

inline bool insn_name_starts_with(rtx_insn *insn, const char *prefix) {
    int code = recog_memoized(insn);
    return code >= 0 && !strncmp(get_insn_name(code), prefix, strlen(prefix));
}

#endif
