/* swapcontext_x86_64.S explains why nothing on the stack can be relied on. Here glibc restores x2
   to x7 from the context without saving them there, so the seal, the caller's stack pointer and the
   return address travel in x2 to x4, and x5 vouches for them. */
        .text
#ifndef PROFPLUG_STATIC
        .hidden __wrap_swapcontext
#endif
        .globl __wrap_swapcontext
        .type __wrap_swapcontext, %function

#define CALLER_SP 0
#define SEAL 8
#define RESULT 16
#define FRAMES 32

#define CONTEXT_X2 200

/* The frame's address is the word at the stack pointer. */
#define CFA_IS_AT_SP .cfi_escape 0x0f, 3, 0x8f, CALLER_SP, 0x06

/* Leaves in x9 what x5 must hold. */
.macro vouch
        add x9, x4, x3, lsl 1
        eor x9, x9, x2
        add x9, sp, x9, lsl 1
.endm

__wrap_swapcontext:
        .cfi_startproc
        stp x0, x1, [sp, -32]!
        .cfi_def_cfa_offset 32
        str x30, [sp, 16]
        .cfi_offset x30, -16
        bl pp_room_for_frames
        add x9, sp, 32
        .cfi_def_cfa x9, 0
        add x0, x0, FRAMES + 15
        and x0, x0, -16
        sub sp, sp, x0
        str x9, [sp, CALLER_SP]
        CFA_IS_AT_SP
        add x0, sp, FRAMES
        bl pp_set_frames_aside

        str x0, [sp, SEAL]
        mov x2, x0
        ldr x3, [sp, CALLER_SP]
        ldur x4, [x3, -16]
        ldp x0, x1, [x3, -32]
        vouch
        stp x2, x3, [x0, CONTEXT_X2]
        stp x4, x9, [x0, CONTEXT_X2 + 16]
        adrp x16, pp_real_swapcontext
        ldr x16, [x16, :lo12:pp_real_swapcontext]
        ldr x16, [x16]
        blr x16

        str w0, [sp, RESULT]
        vouch
        cmp x9, x5
        b.ne 1f
        stp x3, x2, [sp, CALLER_SP]
        stur x4, [x3, -16]
1:      add x0, sp, FRAMES
        ldp x1, x2, [sp, CALLER_SP]
        sub x1, x1, x0
        bl pp_put_frames_back
        ldr w0, [sp, RESULT]
        ldr x9, [sp, CALLER_SP]
        ldur x30, [x9, -16]
        mov sp, x9
        .cfi_def_cfa sp, 0
        .cfi_restore x30
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits
