/* The hooks that C cannot express, or not without saving a dozen registers at every call. Each
   handles the common case and jumps to a hook in hooks.c for the rest. They keep registers below
   the stack pointer, where signal handlers do not write. */
#include "paths/layout.h"

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; .p2align 5; name:

/* Where speculative store bypass is off, as on many virtual machines, no load starts until the
   addresses of all earlier stores are known. So what counts is how soon those are found. */

        .section .rodata
        .balign 4
        .globl pp_local_fixups, pp_local_fixups_end
        .hidden pp_local_fixups, pp_local_fixups_end
pp_local_fixups:
        .text

/* An instruction that ends in a field's offset; pp_prepare_hooks adds that of pp_local. */
.macro with_local instruction:vararg
        \instruction
7:      .pushsection .rodata
        .long 7b - 4 - .
        .popsection
.endm

/* Counts a call of the function in eax, whose shortcut must have FLAGS. It may use rax and r11.
   The node's address comes late, so the count waits in pp_shadow.last_call until the next call. */
.macro count_call flags, pushes, otherwise
        .cfi_startproc
        with_local mov %fs:PP_LOCAL_SHADOW, %r11
        mov %rcx, -8(%rsp)
        mov %rdx, -16(%rsp)
        mov %rsi, -24(%rsp)
        mov (%r11), %ecx
        add $PP_FRAME_BYTES, %ecx
        cmp PP_SHADOW_LIMIT(%r11), %ecx
        jae 1f
        imul $PP_SHORTCUT_STRIDE / 16, PP_FRAME_NODE - PP_FRAME_BYTES(%r11, %rcx), %edx
        add %eax, %edx
        shl $4, %edx
        with_local and %fs:PP_LOCAL_SHORTCUT_MASK, %edx
        with_local add %fs:PP_LOCAL_SHORTCUTS, %rdx
        mov 8(%rdx), %rsi               /* the callee's head */
.if \flags
        or $\flags, %eax
.endif
        cmp %esi, %eax
        jne 1f
        mov (%rdx), %rax
        cmp -PP_FRAME_BYTES(%r11, %rcx), %rax
        jne 1f
        mov PP_SHADOW_LAST_CALL(%r11), %eax
.if \pushes
        lea 8(%rsp), %rdx
        mov %rsi, (%r11, %rcx)
        mov %ecx, (%r11)
        mov %rsi, (%r11, %rcx)          /* again: a signal handler may have used the place */
        mov %rdx, PP_FRAME_SP(%r11, %rcx)
.endif
        mov pp(%rip), %rdx
        shr $32, %rsi
2:      mov %eax, %ecx
        cmpxchg %esi, PP_SHADOW_LAST_CALL(%r11) /* an exchange that no handler can come between */
        jne 2b
        shl $PP_UNIT_SHIFT, %rcx
        jz 3f
        incq PP_NODE_CALLS(%rdx, %rcx)
3:      mov -8(%rsp), %rcx
        mov -16(%rsp), %rdx
        mov -24(%rsp), %rsi
        ret
1:      mov -8(%rsp), %rcx
        mov -16(%rsp), %rdx
        mov -24(%rsp), %rsi
        jmp \otherwise
        .cfi_endproc
.endm

FUNCTION(pp_enter_counted)
        count_call 0, 1, pp_enter_any
FUNCTION(pp_enter_throttled)
        count_call PP_UNTIMED_BIT, 1, pp_enter_any
FUNCTION(pp_count_brief)
        count_call 0, 0, pp_count_any

/* Saves two registers, and points rax at the shadow stack and rcx at its innermost frame. */
.macro find_top_frame otherwise
        mov %rax, -8(%rsp)
        mov %rcx, -16(%rsp)
        with_local mov %fs:PP_LOCAL_SHADOW, %rax
        mov (%rax), %ecx
        cmp PP_SHADOW_LIMIT(%rax), %ecx
        jae \otherwise
        add %rax, %rcx
.endm

.macro restore_two
        mov -8(%rsp), %rax
        mov -16(%rsp), %rcx
.endm

/* Pops the frame at rcx, unless its end must be timed. */
.macro pop_untimed otherwise
        testl $PP_UNTIMED_BIT, (%rcx)
        jnz 9f
        testl $PP_CLOCKED_WORDS, pp + PP_RUNTIME_COUNTING(%rip)
        jnz \otherwise
9:      subl $PP_FRAME_BYTES, (%rax)
        restore_two
.endm

FUNCTION(pp_leave_untimed)
        .cfi_startproc
        find_top_frame 1f
        pop_untimed 1f
        ret
1:      restore_two
        jmp pp_leave_any
        .cfi_endproc

/* A tail call's probe jumps to one of these with the address of its jump pushed. To keep the
   function's frame on the shadow stack while a library works for it, the jump is called, and so
   comes back. The hooks in C ask for that by setting the address's top bit. */
FUNCTION(pp_tail_to_probed)
        .cfi_startproc
        .cfi_def_cfa_offset 16
        find_top_frame 1f
        cmpl $PP_SHADOW_FIRST_FRAME, (%rax)
        je 1f
        pop_untimed 1f
.Ljump: add $8, %rsp
        .cfi_def_cfa_offset 8
        notrack jmp *-8(%rsp)
        .cfi_def_cfa_offset 16
1:      restore_two
        call pp_before_tail_to_probed
        jmp .Lobey

.Lask:  restore_two
        call pp_before_tail
.Lobey: btrq $63, (%rsp)
        jc .Lcall
        jmp .Ljump

FUNCTION(pp_tail)
        find_top_frame .Lask
        lea 8(%rsp), %rax
        cmp PP_FRAME_SP(%rcx), %rax
        jne .Lask
        testl $PP_HELD_BIT, -PP_FRAME_BYTES(%rcx)
        jnz .Lask
        orl $PP_HELD_BIT, (%rcx)
        restore_two
.Lcall: notrack call *(%rsp)
        .globl pp_after_held_call
        .hidden pp_after_held_call
pp_after_held_call:
        find_top_frame 2f
        pop_untimed 2f
3:      add $8, %rsp
        .cfi_def_cfa_offset 8
        ret
        .cfi_def_cfa_offset 16
2:      restore_two
        call pp_leave_any
        jmp 3b
        .cfi_endproc

        .section .rodata
pp_local_fixups_end:

        .section .note.GNU-stack, "", @progbits
