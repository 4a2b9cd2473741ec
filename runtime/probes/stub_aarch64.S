/* The way from a probe's stub to the hook. The stub has pushed x16 and x30. */
#include "base/aarch64.inc"

/* Offsets from the stub's return address; see struct stub. */
#define STUB_BACK 4
#define STUB_KIND 8

#define PROBE 160
#define FRAME 176

.macro each_pair operation
        \operation x0, x1, [sp]
        \operation x2, x3, [sp, 16]
        \operation x4, x5, [sp, 32]
        \operation x6, x7, [sp, 48]
        \operation x8, x9, [sp, 64]
        \operation x10, x11, [sp, 80]
        \operation x12, x13, [sp, 96]
        \operation x14, x15, [sp, 112]
        \operation x16, x17, [sp, 128]
        \operation x18, x30, [sp, 144]
.endm

/* Stubs have no unwind information, so this frame claims to return straight to the probe. */
        .cfi_startproc simple
        .cfi_return_column x16
        .cfi_def_cfa sp, 16
        .cfi_register x16, x30
FUNCTION(pp_save_and_call_hook)
        sub sp, sp, FRAME
        .cfi_def_cfa_offset FRAME + 16
        each_pair stp
        ldr w0, [x30, STUB_KIND]
        ldr w1, [x30, STUB_BACK]
        sbfiz x1, x1, 2, 26
        add x1, x1, x30
        add x1, x1, STUB_BACK
        str x1, [sp, PROBE]
        .cfi_offset x16, PROBE - FRAME - 16
        .cfi_offset x30, -8
        ldr x2, [sp, FRAME + 8]
        add x3, sp, FRAME + 16
        mov x4, x29
        bl pp_on_probe
        each_pair ldp
        add sp, sp, FRAME
        .cfi_def_cfa_offset 16
        .cfi_register x16, x30
        ret
        .cfi_endproc
