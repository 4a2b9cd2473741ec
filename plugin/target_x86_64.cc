#include "assembly.h"
#include "names.h"
#include "processor.h"

namespace {

bool is_plain_return(rtx_insn *insn) {
    return insn && insn_name_starts_with(insn, "simple_return_internal") &&
           cfun->machine->function_return_type == indirect_branch_keep;
}

const char *in_dialect(const char *att, const char *intel) {
    return ASSEMBLER_DIALECT == ASM_INTEL ? intel : att;
}

} // namespace

const char *target_reason_to_skip_unit() {
    if (!TARGET_64BIT || TARGET_X32 || TARGET_16BIT)
        return "the target is not 64-bit";
    return ix86_cmodel == CM_KERNEL ? "it is kernel code" : nullptr;
}

const char *target_reason_to_skip(function *fun) {
    tree type = TREE_TYPE(fun->decl);
    for (const char *attribute : {"interrupt", "no_caller_saved_registers", "ms_hook_prologue"})
        if (lookup_attribute(attribute, TYPE_ATTRIBUTES(type)) ||
            has_attribute(fun->decl, attribute))
            return "it has a calling convention of its own";
    return nullptr;
}

bool target_keeps_first(rtx_insn *insn) {
    return insn_name_starts_with(insn, "nop_endbr") ||
           insn_name_starts_with(insn, "patchable_area");
}

const unsigned target_room_size = PP_X86_ROOM;

// The assembler gives line information only to instructions, so a room cannot be plain bytes. The
// empty directive keeps it from padding the instruction when it is told to align branches.
const char *target_room(rtx_insn *return_insn) {
    if (is_plain_return(return_insn))
        return ".fill 0; ret; .byte 0xcc,0xcc,0xcc,0xcc";
    return in_dialect(".fill 0; {disp8} nopl 0(%rax,%rax)",
                      ".fill 0; {disp8} nop DWORD PTR [rax+rax]");
}

// In unoptimised code gdb must stop after the prologue, which stores the arguments. It looks for
// the prologue's end only if the function starts with `push %rbp; mov %rsp,%rbp`. So the function
// does start that way, and then pops %rbp again for the probe.
const char *target_entry_preamble() {
    if (optimize || !frame_pointer_needed || !dwarf2out_do_cfi_asm())
        return nullptr;
    return ggc_strdup(join(in_dialect("push %rbp", "push rbp"),
                           "; .cfi_def_cfa_offset 16; .cfi_offset 6,-16; ",
                           in_dialect("mov %rsp,%rbp; pop %rbp; .cfi_def_cfa 7,8; .cfi_restore 6",
                                      "mov rbp,rsp; pop rbp; .cfi_def_cfa 7,8; .cfi_restore 6")));
}

// GCC omits .cfi_restore after a pop, since the red zone preserves the slot. It does write them in
// a function that it has shrink-wrapped.
HARD_REG_SET target_popped_registers() {
    HARD_REG_SET popped = {};
    for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER && !crtl->shrink_wrapped; number++)
        if ((df_regs_ever_live_p(number) && !crtl->abi->clobbers_full_reg_p(number) &&
             !fixed_regs[number]) ||
            (number == HARD_FRAME_POINTER_REGNUM && frame_pointer_needed))
            SET_HARD_REG_BIT(popped, number);
    return popped;
}

HARD_REG_SET target_probe_clobbers() {
    return {};
}

void target_write_stub(const char *symbol, bool avoids_plt) {
    if (flag_cf_protection & CF_BRANCH)
        write_line("\tendbr64");
    bool is_far = ix86_cmodel == CM_LARGE || ix86_cmodel == CM_LARGE_PIC;
    if (!(avoids_plt || is_far) || ix86_indirect_branch != indirect_branch_keep)
        write_line("\tjmp %s@PLT", symbol);
    else
        write_line(in_dialect("\tjmp *%s@GOTPCREL(%%rip)", "\tjmp [QWORD PTR %s@GOTPCREL[rip]]"),
                   symbol);
}
