#include "processor.h"

const char *target_objection(function *) {
    return POINTER_SIZE == 64 && !BYTES_BIG_ENDIAN ? nullptr
                                                   : "the target is not 64-bit little-endian";
}

bool target_keeps_first(rtx_insn *insn) {
    for (const char *name : {"bti_", "paciasp", "pacibsp", "patchable_area"})
        if (insn_name_starts_with(insn, name))
            return true;
    return false;
}

bool target_can_hold_tail_calls() {
    return true;
}

unsigned target_frame_size() {
    return constant_lower_bound(cfun->machine->frame.frame_size);
}

probe_space target_probe_space(const probe_request &) {
    return {PP_ARM_ROOM, "nop"};
}

// The stubs save every register that they use.
void target_declare_scratch(rtx_insn *) {}
