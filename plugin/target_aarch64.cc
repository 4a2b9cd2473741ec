#include "assembly.h"
#include "processor.h"

const char *target_reason_to_skip_unit() {
    return POINTER_SIZE == 64 && !BYTES_BIG_ENDIAN ? nullptr
                                                   : "the target is not 64-bit little-endian";
}

const char *target_reason_to_skip(function *fun) {
    return fndecl_abi(fun->decl).id() == ARM_PCS_SVE ? "it takes or returns SVE values" : nullptr;
}

bool target_keeps_first(rtx_insn *insn) {
    for (const char *name : {"bti_", "paciasp", "pacibsp", "patchable_area"})
        if (insn_name_starts_with(insn, name))
            return true;
    return false;
}

const unsigned target_room_size = PP_ARM_ROOM;

const char *target_room(rtx_insn *) {
    return "nop";
}

const char *target_entry_preamble() {
    return nullptr;
}

HARD_REG_SET target_popped_registers() {
    return {};
}

// Any system call clears SVE's predicates, and all but the low 128 bits of its vectors.
HARD_REG_SET target_probe_clobbers() {
    return reg_class_contents[FP_REGS] | reg_class_contents[PR_REGS];
}

void target_write_stub(const char *symbol, bool avoids_plt) {
    // This is `bti c`, for a linker's veneer, which comes by an indirect branch.
    write_line("\thint 34");
    if (avoids_plt)
        write_line("\tadrp x16,:got:%s\n\tldr x16,[x16,:got_lo12:%s]\n\tbr x16", symbol, symbol);
    else
        write_line("\tb %s", symbol);
}
