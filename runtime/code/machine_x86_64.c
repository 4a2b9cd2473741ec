#include "code/machine.h"

enum { CALL = 0xe8, INDIRECT = 0xff, CALL_THROUGH_SLOT = 0x15, JUMP_THROUGH_SLOT = 0x25 };
enum { BND_PREFIX = 0xf2, LONGEST_CALL = 6, LONGEST_PLT_JUMP = 16 };

#define ENDBR64 0xfa1e0ff3U

/* The address that an instruction's last four bytes lead to, where END is just past them. */
static uintptr_t relative_to(const uint8_t *end) {
    return (uintptr_t)(end + (int32_t) * (const pp_unaligned32 *)(end - 4));
}

static uintptr_t past_plt_stub(const struct dl_phdr_info *image, uintptr_t target) {
    const uint8_t *code = pp_bytes_in(image, target, LONGEST_PLT_JUMP);
    if (!code)
        return target;
    code += *(const pp_unaligned32 *)code == ENDBR64 ? 4 : 0;
    code += *code == BND_PREFIX;
    code +=
        code[0] == 0x41 && code[1] == 0xbb && code == (const uint8_t *)target ? 6 : 0; /* mold */
    if (code[0] != INDIRECT || code[1] != JUMP_THROUGH_SLOT)
        return target;
    return pp_word_in(image, relative_to(code + 6));
}

uintptr_t pp_direct_callee(const struct dl_phdr_info *image, uintptr_t return_address) {
    const uint8_t *call = pp_bytes_in(image, return_address - LONGEST_CALL, LONGEST_CALL);
    if (call && call[0] == INDIRECT && call[1] == CALL_THROUGH_SLOT) {
        /* Only the loader's own slots are sure not to have changed since the call. */
        uintptr_t slot = relative_to(call + LONGEST_CALL);
        return pp_segment_at(image, PT_GNU_RELRO, slot) ? pp_word_in(image, slot) : 0;
    }
    return call && call[1] == CALL ? past_plt_stub(image, relative_to(call + LONGEST_CALL)) : 0;
}

uintptr_t pp_direct_jump_target(const struct dl_phdr_info *image, uintptr_t address) {
    enum { JUMP = 0xe9, SHORT_JUMP = 0xeb };
    const uint8_t *jump = pp_bytes_in(image, address, 2);
    if (jump && jump[0] == SHORT_JUMP)
        return address + 2 + (uintptr_t)(int8_t)jump[1];
    return jump && jump[0] == JUMP ? past_plt_stub(image, relative_to(jump + 5)) : 0;
}

/* glibc's __restore_rt has unwind information. */
const struct pp_unwind_rule *pp_signal_return_rule(uintptr_t pc) {
    (void)pc;
    return NULL;
}

/* A stub is a single jump. */
const struct pp_unwind_rule pp_stub_rule = {
    .kind = PP_CALLED_FRAME,
    .return_register = PP_PC_REGISTER,
    .cfa = {PP_SUM, PP_SP_REGISTER, 0, 8},
    .register_count = 1,
    .registers = {{PP_LOAD, PP_BASE_CFA, PP_PC_REGISTER, -8}},
};
