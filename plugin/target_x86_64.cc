#include "assembly.h"
#include "processor.h"

namespace {

bool is_plain_return(rtx_insn *insn) {
    return insn && JUMP_P(insn) && insn_name_starts_with(insn, "simple_return_internal") &&
           cfun->machine->function_return_type == indirect_branch_keep;
}

unsigned room_for(const probe_request &request) {
    bool r11_is_busy = request.insn && refers_to_regno_p(R11_REG, PATTERN(request.insn));
    if (optimize_function_for_size_p(cfun) || r11_is_busy || fixed_regs[R11_REG] ||
        !crtl->abi->clobbers_full_reg_p(R11_REG))
        return PP_X86_JUMP_ROOM;
    switch (request.kind) {
    case PP_ITEM_ENTER:
        // A variadic function is told in al how many vector registers carry arguments.
        if (cfun->stdarg || stdarg_p(TREE_TYPE(cfun->decl)))
            return PP_X86_JUMP_ROOM;
        return request.is_brief ? PP_X86_BRIEF_ENTER_ROOM : PP_X86_ENTER_ROOM;
    case PP_ITEM_EXIT:
        return PP_X86_EXIT_ROOM;
    case PP_ITEM_TAIL:
        return request.calls_own_code ? PP_X86_TAIL_ROOM : PP_X86_JUMP_ROOM;
    default:
        return PP_X86_JUMP_ROOM;
    }
}

} // namespace

const char *target_objection(function *fun) {
    if (!TARGET_LP64)
        return "the target is not 64-bit";
    if (ix86_cmodel == CM_KERNEL)
        return "it is kernel code";
    tree type = TREE_TYPE(fun->decl);
    for (const char *attribute : {"interrupt", "no_caller_saved_registers", "ms_hook_prologue"})
        if (lookup_attribute(attribute, TYPE_ATTRIBUTES(type)) ||
            lookup_attribute(attribute, DECL_ATTRIBUTES(fun->decl)))
            return "it has a calling convention of its own";
    return nullptr;
}

bool target_keeps_first(rtx_insn *insn) {
    return insn_name_starts_with(insn, "nop_endbr") ||
           insn_name_starts_with(insn, "patchable_area");
}

bool target_can_hold_tail_calls() {
    return cfun->machine->call_abi == SYSV_ABI; // Microsoft's callees own 32 bytes of the stack
}

unsigned target_frame_size() {
    return cfun->machine->frame.stack_pointer_offset;
}

probe_space target_probe_space(const probe_request &request) {
    uint8_t bytes[PP_X86_ENTER_ROOM];
    unsigned room = room_for(request);
    if (is_plain_return(request.insn)) {
        memset(bytes, PP_X86_TRAP, room);
        bytes[0] = PP_X86_RET;
    } else {
        pp_x86_fill_nops(bytes, room);
    }
    return {room, byte_directive(bytes, room)};
}

void target_declare_scratch(rtx_insn *insn) {
    for (int scratch : {AX_REG, R11_REG})
        emit_insn_after_noloc(gen_rtx_CLOBBER(VOIDmode, gen_rtx_REG(DImode, scratch)), insn,
                              nullptr);
}
