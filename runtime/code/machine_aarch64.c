#include "code/machine.h"

#include <signal.h>

#define BTI_C 0xd503245fU
#define MOV_X8_SIGRETURN 0xd2801168U
#define SVC_0 0xd4000001U

static int64_t signed_field(uint32_t instruction, unsigned lowest_bit, unsigned bits) {
    return (int32_t)(instruction << (32 - lowest_bit - bits)) >> (32 - bits);
}

/* A stub starts "adrp x16, page; ldr x17, [x16, offset]". */
static uintptr_t past_plt_stub(const struct dl_phdr_info *image, uintptr_t target) {
    const uint32_t *code = pp_bytes_in(image, target, 3 * sizeof *code);
    if (!code)
        return target;
    code += *code == BTI_C;
    if ((code[0] & 0x9f00001f) != 0x90000010 || (code[1] & 0xffc003ff) != 0xf9400211)
        return target;
    int64_t pages = signed_field(code[0], 5, 19) * 4 + (code[0] >> 29 & 3);
    uintptr_t page = ((uintptr_t)code & ~0xfffUL) + (uintptr_t)pages * 0x1000;
    return pp_word_in(image, page + (code[1] >> 10 & 0xfff) * sizeof(uintptr_t));
}

uintptr_t pp_direct_callee(const struct dl_phdr_info *image, uintptr_t return_address) {
    const uint32_t *call = pp_bytes_in(image, return_address - sizeof *call, sizeof *call);
    if (!call || *call >> 26 != 0x25) /* bl */
        return 0;
    return past_plt_stub(image, (uintptr_t)(call + signed_field(*call, 0, 26)));
}

uintptr_t pp_direct_jump_target(const struct dl_phdr_info *image, uintptr_t address) {
    const uint32_t *jump = pp_bytes_in(image, address, sizeof *jump);
    if (!jump || *jump >> 26 != 0x05) /* b */
        return 0;
    return past_plt_stub(image, (uintptr_t)(jump + signed_field(*jump, 0, 26)));
}

/* The kernel leaves a siginfo_t at the stack pointer, and then a ucontext_t. */
#define SAVED(field) (int32_t)(sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.field))
#define REGISTER(number)                                                                           \
    { PP_LOAD, PP_SP_REGISTER, number, SAVED(regs[number]) }

static const struct pp_unwind_rule signal_rule = {
    .kind = PP_SIGNAL_FRAME,
    .return_register = PP_PC_REGISTER,
    .cfa = {PP_LOAD, PP_SP_REGISTER, 0, SAVED(sp)},
    .register_count = 10,
    /* GCC's prologues for large frames define the CFA by one of x11 to x17 for a moment. */
    .registers = {REGISTER(11),
                  REGISTER(12),
                  REGISTER(13),
                  REGISTER(14),
                  REGISTER(15),
                  REGISTER(16),
                  REGISTER(17),
                  REGISTER(PP_FP_REGISTER),
                  REGISTER(PP_LINK_REGISTER),
                  {PP_LOAD, PP_SP_REGISTER, PP_PC_REGISTER, SAVED(pc)}},
};

const struct pp_unwind_rule *pp_signal_return_rule(uintptr_t pc) {
    const uint32_t *code = (const uint32_t *)pc;
    bool is_return = pc % sizeof *code == 0 && pp_is_readable(pc) && code[0] == MOV_X8_SIGRETURN &&
                     code[1] == SVC_0;
    return is_return ? &signal_rule : NULL;
}

/* A stub's frame changes with each of its few instructions, so a sample there ends in a gap. */
const struct pp_unwind_rule pp_stub_rule = {.kind = PP_NO_UNWIND_INFO};
