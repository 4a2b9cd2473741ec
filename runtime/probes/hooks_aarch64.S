/* The way from a stub to a hook. hooks_x86_64.S explains the held call. */
#define FUNCTION(name) .globl name; .type name, %function; name:

/* Offsets from a stub's return address; see struct stub. */
#define STUB_FUNCTION 8
#define STUB_HOOK 12
#define STUB_AFTER_PROBE 20

#define SAVED 160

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

        .text
        .hidden pp_call_hook, pp_after_held_call

/* Called by a stub, which has pushed x16 and x30. */
FUNCTION(pp_call_hook)
        .cfi_startproc
        .cfi_undefined x30
        sub sp, sp, SAVED + 16
        each_pair stp
        ldr w0, [x30, STUB_FUNCTION]
        add x1, sp, SAVED + 32
        ldur x2, [x30, STUB_AFTER_PROBE]
        str x2, [sp, SAVED]
        ldur x16, [x30, STUB_HOOK]
        ldr x16, [x16]
        cbz w0, 1f
        blr x16
2:      each_pair ldp
        add sp, sp, SAVED + 16
        ret
1:      blr x16
        tbz w0, 0, 2b
        each_pair ldp
        add sp, sp, SAVED
        .cfi_def_cfa_offset 32
        .cfi_offset x30, -8
        ldr x16, [sp, 16]
        ldr x30, [sp]
        str x30, [sp, 16]       /* where PP_HELD_JUMP_SLOT expects it */
        blr x30
        .globl pp_after_held_call
pp_after_held_call:
        sub sp, sp, SAVED
        .cfi_adjust_cfa_offset SAVED
        each_pair stp
        bl pp_leave_any
        each_pair ldp
        ldr x30, [sp, SAVED + 24]
        add sp, sp, SAVED + 32
        .cfi_def_cfa_offset 0
        .cfi_restore x30
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits
